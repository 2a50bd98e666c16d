"""People's questions on Wikipedia's tables, from WikiTableQuestions."""

import csv
import re

from benchmarks.accuracy.cases.drawing import Draw, Story, as_scenario, fits_an_answer_line
from chatbot.training.data_files import records_of


def write_tables(draw: Draw) -> None:
    """Whole tables with all their questions, until there are enough."""
    tables, left = records_of(draw.data / "wikitablequestions/test.jsonl.gz"), draw.questions
    for number, table in enumerate(draw.rng.sample(tables, len(tables))):
        if not (asked := [each for each in table["qas"] if fits_an_answer_line(each["answers"])][:left]):
            continue
        left -= len(asked)
        name = f"table-{number:04}"
        with (draw.out / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table["rows"])
        story: Story = []
        for each in asked:
            answer = " & ".join(each["answers"])
            forms = dict.fromkeys([answer, re.sub(r"(?<=\d),(?=\d{3})", "", answer)])
            story.append((each["question"].rstrip("?. ") + "?", " | ".join(forms)))
        draw.write(f"{name}.txt", f"+ {name}.csv\n" + as_scenario(story, "table"))
