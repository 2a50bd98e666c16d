import pytest

from benchmarks.accuracy import headline, scoring
from chatbot.scenarios import read_scenario

SCENARIO = """
> Joe went to the kitchen. The spare key is under the red mat.
> Where is Joe?
= kitchen
^ Joe went to the kitchen
> Where is Joe?
= kitchen garden
^ Joe went to the garden
> Where is Zelda?
= ?
> Where is Quentin?
= cellar
> Where is the spare key?
"""


def test_each_figure_counts_its_own_questions(chat, tmp_path):
    (tmp_path / "one.txt").write_text(SCENARIO)
    found = scoring.score(list(scoring.judged(chat, tmp_path)))
    assert found == pytest.approx((4, 50, 25, 50, 100 * (1 + 2 / 3 + 0) / 3, 100))


def test_a_set_that_fails_is_named_and_the_others_are_scored(tmp_path, capsys):
    arguments = ["--data", str(tmp_path), "--only", "babi", "locomo", "conversations", "--questions", "2"]
    assert headline.main(arguments) == 1
    printed = capsys.readouterr()
    assert printed.out.splitlines()[-1].startswith("| conversations | 2 | ")
    assert [line.split()[0] for line in printed.err.splitlines()] == ["babi", "locomo"]


@pytest.mark.parametrize("name", headline.OWN)
def test_every_set_reads_and_has_the_files_that_it_brings_in(name):
    steps = [step for path in (scoring.SETS / name).glob("*.txt") for step in read_scenario(path).steps]
    asked = sum(step.expected is not None for step in steps)
    lacking = [
        each for step in steps for each in step.before if hasattr(each, "exists") and not each.exists()
    ]
    assert asked > 20 and not lacking
