import subprocess
import sys
from dataclasses import replace

import pytest

from chatbot.papers import simulated_tables, trials, two_hops
from chatbot.papers.report import Cell, over_seeds, table_lines


@pytest.fixture
def small(monkeypatch):
    """The real tables, on short stories."""

    def trial(task, seed, training_questions=3000):
        return trials.Trial(task, seed, training_questions // 5, 100)

    monkeypatch.setattr(simulated_tables, "Trial", trial)


def test_table3_prints_a_line_for_each_cell(run, small):
    cells = run("paper", "table3", "--seed", 5, "--only", "memnn-k2-time")
    assert [(cell["model"], cell["published"]) for cell in cells] == [
        ("memnn-k2-time", figure) for figure in (100, 100, 100, 100, 99.9)
    ]
    assert len({cell["column"] for cell in cells}) == 5
    assert min(cell["accuracy"] for cell in cells) >= 95


def test_one_hop_cannot_chain_and_three_find_both_facts(run, tmp_path, monkeypatch):
    monkeypatch.setattr(two_hops, "PLAIN", replace(two_hops.PLAIN, epochs=6))
    cells = run("paper", "hops", "--seed", 100, "--plot", tmp_path / "hops.png")
    figures = {(cell["column"], cell["model"]): cell["accuracy"] for cell in cells}
    assert figures["answers", "memn2n-k1"] < 45
    for column in ("answers", "hop 1 lands on the right took fact", "hop 3 lands on the right went fact"):
        assert figures[column, "memn2n-k3"] >= 97
    assert (tmp_path / "hops.png").read_bytes().startswith(b"\x89PNG")


def test_seeds_are_shown_as_mean_and_spread():
    figures = over_seeds([[Cell("easy", "rnn", value, 60.9)] for value in (50, 60, 70)])
    assert [line.split() for line in table_lines(figures)][1:] == [
        ["easy"],
        ["rnn", "60.9", "60.0", "±", "10.0"],
    ]


@pytest.mark.parametrize("arguments", [["paper", "table3"], ["replay", "--model", "memn2n", "chain"]])
def test_without_torch_one_line_says_how_to_install_it(arguments):
    script = "import sys; sys.modules['torch'] = None; from chatbot.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert 'pip install ".[train]"' in done.stderr


def test_a_plot_that_cannot_be_saved_is_refused_before_training(command, tmp_path):
    done = command("paper", "table4", "--plot", tmp_path / "absent" / "curve.png")
    assert (done.returncode, done.stdout) == (2, "")
    assert "there is no folder" in done.stderr
