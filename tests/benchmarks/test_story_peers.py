import pytest

pytest.importorskip("transformers")


def test_each_answer_counts_only_its_own_tokens(tmp_path):
    from benchmarks.speed import story_peers

    (tmp_path / "one.txt").write_text("> Joe went to the kitchen.\n> Where is Joe?\n= kitchen\n")
    (tmp_path / "two.txt").write_text((tmp_path / "one.txt").read_text())
    first, second = trials = list(story_peers.our_trials(tmp_path))
    assert (first.facts, first.answer, first.right) == (["Joe went to the kitchen."], "kitchen", True)
    assert first.tokens >= second.tokens > 10  # the matcher remembers what it has read
    assert story_peers.row("set", "ours", trials[1:], trials[1:]).endswith(f"| 1.0x | {second.tokens} |")
