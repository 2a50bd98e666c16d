"""Statements that change a cell of a sheet, and ones that only seem to."""

from chatbot.knowledge.tables.queries import Operation, Test
from chatbot.knowledge.tables.table import Kind
from chatbot.training.knowledge.phrasing import word_list
from chatbot.training.tables.drafts import Case, Draft
from chatbot.training.tables.mentions import Mention, Wanted
from chatbot.training.tables.schemas import frames


def _naming_conditions(draft: Draft) -> list[Mention]:
    """A row of a log, by its day or by who it was with."""
    fields = [draft.field(Kind.TEXT), draft.field(Kind.DATE)]
    text, day = (
        draft.mention.words(fields[0], draft.row),
        draft.mention.compared(fields[1], draft.row, Test.IS, is_exact=True),
    )
    return [*map(draft.use, draft.rng.choice([[text], [day], [text, day]]))]


def statement(draft: Draft) -> Case:
    rng = draft.rng
    subject = (
        draft.subject() if draft.sheet.name else f"the {draft.noun_phrase(_naming_conditions(draft), False)}"
    )
    changed, chance = draft.field(besides=[draft.sheet.code]), rng.random()
    row = rng.randrange(len(changed.cells))
    mention = draft.mention.any(changed, row)
    if mention.value and changed.kind is not Kind.TEXT:
        mention = draft.mention.compared(changed, row, Test.IS, is_exact=True)
    if changed.lines["values"][0] in ("phone", "email", "address", "postcode"):
        mention = Mention(Wanted(changed, lambda _: False), changed.cells[row])
    if changed.states and chance > 0.7 and len(state := rng.choice(changed.states)) > 3:
        mention = Mention(
            draft.mention.of_rows(changed, [cell == state for cell in changed.cells]), state.lower()
        )
        mention.predicates = [each.replace("{V}", mention.value) for each in frames("statements", "state")]
    value = mention.value
    if not draft.sheet.name and rng.random() < 0.5 and draft.wanted[0].field.kind is Kind.TEXT:
        said = draft.mention.words(draft.wanted[0].field, draft.row).value
        amount = draft.mention.compared(
            draft.amount(Kind.NUMBER), row % len(draft.sheet.table), Test.IS
        ).value
        return Case(draft.say(frames("statements", "another"), S=said, V=amount), is_statement=True)
    if changed.kind is Kind.NUMBER and value and chance < 0.12:
        return Case(draft.say(frames("statements", "relative"), S=subject, V=value), is_statement=True)
    if chance < 0.24:
        text = draft.say(
            frames("statements", "idle"), (), changed, S=subject, V=value or rng.choice(word_list("town"))
        )
        return Case(text, is_statement=True)
    dated = mention.bare[0] if changed.kind is Kind.DATE and value else value
    if value and not mention.is_denied and (chance < 0.65 or not mention.predicates):
        own = changed.lines["told"] if rng.random() < 0.7 else []
        text = draft.say(
            own or frames("statements"), (), changed, S=subject, V=dated if own else value, D=value
        )
    else:
        predicate = mention.predicate(rng)
        text = predicate.statement(
            subject, rng.choice(["I", "we"]), subject.endswith("s") and subject.islower()
        )
        text = draft.say(frames("statements", "denied" if predicate.is_denied else "said"), X=text)
    if rng.random() < 0.08:
        return Case(draft.say(frames("statements", "unsure"), X=text), is_statement=True)
    # A text that the table lacks has no condition; the scorer marks its words instead.
    mention.wanted.may_be_absent = bool(value) and changed.kind is Kind.TEXT and not mention.is_denied
    draft.use(mention)
    case = draft.case(text, (Operation.CHANGE, changed))
    case.is_statement, case.value = True, value
    return case
