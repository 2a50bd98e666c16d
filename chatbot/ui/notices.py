"""The wording of the notices that follow a change."""

from collections.abc import Sequence

from textual.content import Content

from chatbot.answering.phrasing import counted, import_summary
from chatbot.results import Fact, Imported, Precedent, Undone
from chatbot.ui.layout import literal

_MOST_NAMED = 2
_LONGEST_NAMED = 100


def error_notice(cause: str) -> Content:
    return Content.styled("! ", "bold $error") + literal(cause, "$error")


def numbered(fact: Fact) -> str:
    context = f"{' › '.join(fact.context)}: " if fact.context else ""
    return f"#{fact.id} {context}{fact.text}"


def named(facts: Sequence[Fact]) -> str:
    shown = [literal(numbered(fact), most=_LONGEST_NAMED).plain for fact in facts[:_MOST_NAMED]]
    more = [f"and {len(facts) - _MOST_NAMED:,} more"] if facts[_MOST_NAMED:] else []
    return "  ·  ".join(shown + more)


def precedents_notice(found: Sequence[Precedent]) -> Content:
    lines = (f"#{each.fact.id} {each.relation} {named([each.earlier])}" for each in found[: 2 * _MOST_NAMED])
    return Content("\n").join(map(literal, lines))


def undo_notice(verb: str, undone: Undone) -> Content:
    parts = [f"{verb} the {'message' if undone.action == 'tell' else undone.action}."]
    parts += [f"Removed {named(undone.removed)}"] if undone.removed else []
    parts += [f"Now {named(undone.restored)}"] if undone.restored else []
    if not undone.removed and not undone.restored and undone.lines:
        parts.append(f"It stored nothing: {' '.join(undone.lines)}")
    return literal("  ".join(parts))


def import_notice(imported: Imported) -> Content:
    return _with_problems(f"{import_summary(imported)}.", imported.problems)


def sync_notice(imported: Imported) -> Content:
    counts = {"added": imported.added, "removed": imported.removed, "moved": imported.moved}
    changes = [f"{verb} {counted(count, 'fact')}" for verb, count in counts.items() if count]
    changes += [f"read {table.name} again" for table in imported.tables]
    return _with_problems(f"Your files changed: {', '.join(changes)}." if changes else "", imported.problems)


def _with_problems(summary: str, problems: Sequence[str]) -> Content:
    lines = [literal(summary), *map(error_notice, problems[:_MOST_NAMED])]
    if rest := problems[_MOST_NAMED:]:
        lines.append(error_notice(f"and {len(rest):,} more; `chatbot sources sync` names them all"))
    return Content("\n").join(filter(None, lines))
