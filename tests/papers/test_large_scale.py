import gzip
import random

import pytest

from chatbot.errors import ChatbotError

ASKING = {"place of birth": "where was {} born", "occupation": "what does {} do", "genre": "what style is {}"}


@pytest.fixture
def data(tmp_path):
    rng = random.Random(0)

    def name():
        return "".join(rng.choices("bdgklmnprst", k=3)).replace("", rng.choice("aeiou"))

    (tmp_path / "sq-wikidata-labels").mkdir()
    for split, count in (("train", 600), ("valid", 10), ("test", 60)):
        with gzip.open(tmp_path / f"sq-wikidata-labels/{split}.tsv.gz", "wt", encoding="utf-8") as file:
            for relation in rng.choices([*ASKING], k=count):
                subject = f"{name()} {name()}"
                print(subject, relation, name(), ASKING[relation].format(subject), "P1", sep="\t", file=file)
    return tmp_path


def test_hashing_scores_fewer_facts_and_match_features_help(run, data):
    cells = {(cell["column"], cell["model"]): cell for cell in run("paper", "table2", "--data", data)}
    scored = [
        cells[finder, "both"]["candidates_scored"]
        for finder in ("word hashing", "cluster hashing", "all facts")
    ]
    assert scored[0] < scored[1] < scored[2]
    plain, matching = (cells["all facts", f"memnn-embedding{end}"]["accuracy"] for end in ("", "-match"))
    assert plain < matching
    assert matching > 80


def test_missing_or_misshapen_data_is_named(run, data):
    with pytest.raises(ChatbotError, match="sq-wikidata-labels/train.tsv.gz"):
        run("paper", "table1")
    (data / "sq-wikidata-labels/test.tsv.gz").write_bytes(gzip.compress(b"Q1\tP19\tQ2\twhere was he born\n"))
    with pytest.raises(ChatbotError, match="test.tsv.gz, line 1: expected the columns"):
        run("paper", "table1", "--data", data)
