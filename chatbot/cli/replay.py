"""replay."""

from collections import Counter
from collections.abc import Iterator

import click
from click.shell_completion import CompletionItem

from chatbot.cli import output
from chatbot.cli.options import expand_wildcards, explain_option, json_option, model_option, open_chat
from chatbot.json_forms import reply_json
from chatbot.scenarios import Outcome, Playback, Scenario, read_scenario, shipped_scenarios
from chatbot.text.cleaning import one_line

UNEXPECTED_ANSWER = 1


def _complete(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    names = [CompletionItem(each.name) for each in shipped_scenarios() if each.name.startswith(start)]
    return names or [CompletionItem(start, type="file")]


@click.command()
@click.argument("sources", metavar="FILE...", nargs=-1, shell_complete=_complete)
@click.option("--list", "list_shipped", is_flag=True, help="Name the scenarios that come with the chatbot.")
@click.option("--quiet", is_flag=True, help="Print only the misses and the summary.")
@json_option
@explain_option
@model_option
def replay(sources: tuple[str, ...], list_shipped: bool, quiet: bool, as_json: bool, explain: bool) -> int:
    """Play scenario files, bAbI files or shipped scenarios, each in a throwaway memory.

    Exits with 1 if an answer is not the expected one or lacks an expected fact.
    """
    if list_shipped:
        output.show(f"{each.name:<14}{each.title}" for each in shipped_scenarios())
        return 0
    if not sources:
        raise click.UsageError("name a scenario; `chatbot replay --list` shows the shipped ones")
    scenarios = [read_scenario(source) for source in expand_wildcards(sources)]
    chat, report = open_chat(throwaway=True), _Report()
    for scenario in scenarios:
        if not as_json and not quiet:
            output.show([f"# {scenario.title}", ""])
        with Playback(chat, scenario) as playback:
            for outcome in playback:
                report.add(scenario, outcome)
                if as_json:
                    output.show_json([_outcome_json(scenario, outcome, explain)])
                elif not quiet:
                    said = f"> {one_line(outcome.step.message)}"
                    output.show([said, *output.reply_lines(outcome.reply, explain), ""])
    if not as_json:
        output.show(report.lines())
    return UNEXPECTED_ANSWER if report.misses else 0


def _outcome_json(scenario: Scenario, outcome: Outcome, explain: bool) -> dict[str, object]:
    return reply_json(outcome.reply, explain) | {
        "scenario": scenario.name,
        "line": outcome.step.line,
        "tag": outcome.step.tag,
        "expected": outcome.step.expected,
        "right": outcome.right,
        "missing_evidence": outcome.missing_evidence,
    }


class _Report:
    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()
        self.misses: list[str] = []

    def add(self, scenario: Scenario, outcome: Outcome) -> None:
        if outcome.right is None:
            return
        step, answer = outcome.step, outcome.answer
        tag = step.tag or "untagged"
        self._asked[tag] += 1
        self._passed[tag] += not outcome.missed
        if outcome.missed:
            given = "no question was found" if answer is None else f"got {answer.answer or '?'}"
            self.misses += [
                one_line(
                    f"Miss: {scenario.name}, line {step.line}: {answer.question if answer else step.message}"
                ),
                "  " + one_line(f"expected {step.expected}; {given}"),
                *(f"  not among the facts: {words}" for words in outcome.missing_evidence),
                *(f"  {output.support_line(support)}" for support in (answer.supports if answer else ())),
                "",
            ]

    def lines(self) -> Iterator[str]:
        yield from self.misses
        if total := self._asked.total():
            width = max(map(len, self._asked))
            for tag, asked in self._asked.items():
                yield f"{tag:<{width}} {self._passed[tag]:>5}/{asked}"
            yield f"{self._passed.total()} of {total} as expected ({self._passed.total() / total:.1%})"
