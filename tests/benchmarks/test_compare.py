from importlib.util import find_spec

from benchmarks import compare

OUTPUT = """400 questions

| Search | CPU median | First | In first 10 |
|---|--:|--:|--:|
| tantivy, tuned | 1,005.1 ms | 48.0% | 71.4% |
| Knowledge network | 5.2 ms | 85.9% | 93.1% |
| Not timed |  | 1.0% | 2.0% |
"""


def test_a_table_becomes_points_with_ours_first():
    panel = compare.Panel("A large pack", "network", right="First", time="CPU median")
    points = compare.points_of(OUTPUT, panel)
    assert list(points.items()) == [("Knowledge network", (85.9, 5.2)), ("tantivy, tuned", (48.0, 1005.1))]


def test_every_module_that_it_names_exists():
    assert all(find_spec(each.command.split()[0]) for each in compare.COMPARISONS.values())
