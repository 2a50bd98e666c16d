"""The kinds of question about a sheet. Each writes one, with the query that it stands for."""

import re

from chatbot.knowledge.tables.queries import Basis, Operation, Order, Test
from chatbot.knowledge.tables.table import Kind
from chatbot.text.words import terms_of
from chatbot.training.knowledge.phrasing import plural
from chatbot.training.tables.drafts import NO_AMOUNTS, Case, Draft
from chatbot.training.tables.mentions import Mention, Unfit, Wanted
from chatbot.training.tables.predicates import Predicate
from chatbot.training.tables.schemas import column_kinds, frames
from chatbot.training.tables.sheets import Field

_ORDINALS = {2: ("second", "2nd"), 3: ("third", "3rd")}
_CARDINALS = {2: ("two", "2"), 3: ("three", "3"), 5: ("five", "5")}
_ORDERED = (Kind.NUMBER, Kind.DATE, Kind.TIME)


def _asking_for(draft: Draft, shown: Field, **slots: str) -> str:
    own = shown.lines["ask"]
    if own and draft.rng.random() < 0.6:
        return draft.say(own, (), shown, **slots)
    by_kind = {Kind.TEXT: "text", Kind.NUMBER: "number", Kind.DATE: "date"}.get(shown.kind, "any")
    is_fitting = draft.rng.random() < 0.25 and (by_kind != "number" or shown.key not in NO_AMOUNTS)
    return draft.say(frames("look-up", by_kind if is_fitting else "any"), (), shown, **slots)


def look_up(draft: Draft) -> Case:
    sheet, shown = draft.sheet, draft.field(may_be_name_part=draft.rng.random() < 0.5)
    if shown.lines["age"] and draft.rng.random() < 0.4:
        has_age = "age" in sheet.fields and sheet.fields["age"].column
        goal = (Operation.LIST, sheet.fields["age"]) if has_age else (Operation.AGE, shown)
        return draft.case(draft.say(shown.lines["age"]), goal)
    if not sheet.name:
        return look_up_by_description(draft)
    subject = draft.subject()
    if draft.wanted[0].field is shown:
        return draft.case(draft.say(frames("which", "id"), S=subject), (Operation.LIST, sheet.name))
    text = _asking_for(draft, shown, S=subject)
    # "How many hinges" may name several rows.
    is_sum = shown.key == "stock" and text.startswith("how m")
    return draft.case(text, (Operation.TOTAL if is_sum else Operation.LIST, shown))


def by_another_column(draft: Draft) -> Case:
    """The noun names the column to answer with: "Which customer is ...?" of a table of orders."""
    shown = draft.field(Kind.TEXT)
    draft.one = shown.noun(draft.rng)
    draft.many, noun = plural(draft.one), draft.one
    case = which(draft) if draft.rng.random() < 0.5 or shown.whole.distinct_share < 0.5 else extreme(draft)
    operation, column, order, key = case.goals[0]
    if (
        noun not in case.text
        or column is None
        or column is key
        or any(each.field is shown for each in case.wanted)
    ):
        raise Unfit
    return draft.case(case.text, (operation, shown, order, key))


def among_namesakes(draft: Draft) -> Case:
    """Part of a name is the noun: "Which Brannigan lives in Cork?"."""
    name = draft.sheet.name
    if not name or name.kind or " " not in name.cells[draft.row]:
        raise Unfit
    shared = name.cells[draft.row].split()[-1]
    draft.wanted.append(
        draft.mention.of_rows(name, [shared.lower() in cell.lower().split() for cell in name.cells])
    )
    draft.one, draft.many = shared, plural(shared)
    conditions = draft.conditions([1, 2])
    if not conditions:
        is_count = draft.sheet.is_of_people or "stock" not in draft.sheet.fields
        text = draft.say(frames("count", "listing") if is_count else frames("which", "listing"))
        return draft.case(text, (Operation.COUNT,) if is_count else (Operation.LIST, name))
    form, slots = draft.predicates(conditions)
    return draft.case(
        draft.say([each for each in frames("which", form) if "{R" in each], **slots),
        (Operation.LIST, name),
    )


def of_another_sort(draft: Draft) -> Case:
    """Asks a row for a column that such a sheet never has."""
    kind = draft.rng.choice(list(column_kinds().values()))
    other = Field(kind.key, draft.rng.choice(kind.names), kind.lines, [])
    is_novel = draft.rng.random() < 0.35
    phrasings = frames("unanswerable", "novel") if is_novel else kind.lines["ask"] * 5 + frames("look-up")
    text = draft.say(phrasings, (), other, S="{S}")
    if (
        kind.key in draft.sheet.fields
        or draft.sheet.has_stand_in(other)
        or not terms_of(text.replace("{S}", ""))
        or not draft.sheet.is_beside(text)
    ):
        raise Unfit
    return Case(text.replace("{S}", draft.subject()), sorts=() if is_novel else (kind.key,))


def look_up_by_description(draft: Draft) -> Case:
    shown = draft.field()
    if draft.rng.random() < 0.6:
        conditions = draft.conditions([0, 3, 2], shown)
        return draft.case(
            _asking_for(draft, shown, S=f"the {draft.noun_phrase(conditions, False)}"),
            (Operation.LIST, shown),
        )
    key = draft.amount(*_ORDERED)
    order, predicate, adjective = draft.ordering(key)
    draft.one = draft.dated_noun(key) if adjective else draft.one
    noun = draft.noun_phrase(draft.conditions([3, 1], shown, key), False)
    subject = (
        f"the {adjective} {noun}"
        if adjective
        else f"the {noun} {Predicate.of(predicate).relative('that', False, True)}"
    )
    return draft.case(_asking_for(draft, shown, S=subject), (Operation.TOP, shown, order, key))


def look_up_many(draft: Draft) -> Case:
    shown = draft.field()
    return draft.case(
        draft.say(frames("look-up", "rows"), draft.conditions([1, 5], shown), shown),
        (Operation.LIST, shown),
    )


def which(draft: Draft) -> Case:
    conditions, chance = draft.conditions([0.03, 1, 0.35, 0.04]), draft.rng.random()
    first = conditions[0] if conditions else None
    if not first or chance < 0.18:
        text = draft.say(
            frames("which", "listing") + frames("which", "listing who") * 3 * draft.sheet.is_of_people,
            conditions,
        )
    elif (
        len(conditions) == 1
        and first.value
        and not first.is_denied
        and chance < 0.5
        and first.wanted.field.lines["by"]
    ):
        text = draft.say(first.wanted.field.lines["by"], V=first.value)
    elif (
        len(conditions) == 1
        and first.value
        and not first.is_denied
        and chance < 0.28
        and draft.sheet.is_of_people
        and first.wanted.field.kind is not Kind.DATE
    ):
        text = draft.say(frames("which", "whose"), (), first.wanted.field, V=first.value)
    else:
        form, slots = draft.predicates(conditions)
        if chance > 0.96 and form == "any" and draft.sheet.name:
            other = draft.use(draft.mention.words(draft.sheet.name, draft.row, is_denied=True))
            text = draft.say(frames("which", "except"), S=other.value, **slots)
        else:
            text = draft.asking_which(form, slots)
    return draft.case(text, *((Operation.LIST, each) for each in draft.names()))


def count(draft: Draft) -> Case:
    chance = draft.rng.random()
    if chance < 0.1:
        shown = draft.field(Kind.TEXT)
        text = draft.say(frames("count", "distinct"), draft.conditions([4, 1], shown), shown)
        return draft.case(text, (Operation.DISTINCT, shown))
    if chance < 0.14:
        listed = draft.field(Kind.TEXT)
        return draft.case(
            draft.say(frames("count", "times"), (), listed, V=draft.field_slot(listed.key, "")),
            (Operation.COUNT,),
        )
    conditions = draft.conditions([0.12, 1, 0.3, 0.02])
    if not conditions or chance < 0.45:
        return draft.case(draft.say(frames("count", "listing"), conditions), (Operation.COUNT,))
    form, slots = draft.predicates(conditions)
    phrasings = [each for each in frames("count", form) if "{Rs}" in each or "Rs" not in slots]
    return draft.case(draft.say(phrasings, **slots), (Operation.COUNT,))


def total(draft: Draft) -> Case:
    measured = draft.amount(Kind.NUMBER)
    if draft.rng.random() < 0.06:
        return draft.case(draft.say(frames("total", "pair"), (), measured), (Operation.TOTAL, measured))
    key = "total" if draft.rng.random() < 0.7 else "average"
    own = measured.lines[key] if draft.rng.random() < 0.7 else []
    own = own + frames("total", "money") * bool(
        own and key == "total" and measured.key in ("spent", "total", "donated")
    )
    text = draft.say(own or frames(key), draft.conditions([0.35, 1, 0.25], measured), measured)
    return draft.case(text, (Operation[key.upper()], measured))


def extreme(draft: Draft) -> Case:
    key, chance = draft.amount(*_ORDERED), draft.rng.random()
    order, predicate, adjective = draft.ordering(key)
    conditions = draft.conditions([1, 0.55, 0.05], key)
    if key.lines["when"] == [] and key.kind is Kind.DATE and draft.rng.random() < 0.15:
        conditions.append(draft.use(draft.mention.compared(key, draft.row, Test.IS)))
        conditions[-1].tails = conditions[-1].bare
    if chance < 0.15:
        is_high = (order is Order.HIGHEST) != key.is_flipped
        words = frames(
            "extreme",
            ("late" if is_high else "early") if key.kind is Kind.DATE else "high" if is_high else "low",
        )
        text = draft.say(frames("extreme", "value"), conditions, key, A=draft.rng.choice(words[:-1]))
        return draft.case(text, (Operation.TOP, key, order, key))
    if chance < 0.18 and adjective and not conditions:
        return draft.case(
            draft.say(frames("extreme", "check"), A=adjective), (Operation.IS_TOP, None, order, key)
        )
    if chance < 0.23 and not conditions and (adjective or order is Order.HIGHEST):
        phrasings = frames("extreme", "several" if adjective else "several by")
        text = draft.say(phrasings, (), key, A=adjective, K=draft.place(Basis.LIMIT, _CARDINALS))
    elif chance < 0.6 and adjective:
        adjective = f"{draft.place(Basis.RANK, _ORDINALS)} {adjective}" if chance < 0.27 else adjective
        slots, draft.one = {}, draft.dated_noun(key)
        if conditions and draft.rng.random() < 0.5:
            slots, conditions = {"R": draft.noun_phrase(conditions, False)}, []
        phrasings = frames("extreme", "adjective who" if draft.sheet.is_of_people else "adjective")
        text = draft.say(
            [each for each in phrasings if "{R}" in each or not slots], conditions, A=adjective, **slots
        )
    else:
        if chance > 0.95 and " the " in predicate:
            predicate = predicate.replace(" the ", f" the {draft.place(Basis.RANK, _ORDINALS)} ", 1)
        is_after = bool(conditions) and draft.rng.random() < 0.5
        form, slots = draft.predicates([Mention(Wanted(key, bool), predicates=[predicate])])
        if conditions and not is_after:
            slots |= {"Rs": draft.noun_phrase(conditions), "R": draft.noun_phrase(conditions, False)}
        text = draft.asking_which(form, slots) + f" {draft.tail(conditions, 'among')}" * is_after
    return draft.case(text, *((Operation.TOP, each, order, key) for each in draft.names()))


def either(draft: Draft) -> Case:
    key, is_high = draft.amount(*_ORDERED), draft.rng.random() < 0.6
    generic = (
        ("later" if is_high else "earlier") if key.kind is Kind.DATE else "higher" if is_high else "lower"
    )
    own = [
        re.sub(r" (than )?\{V\}", "", each)
        for each in key.lines["more" if is_high else "less"]
        if " than " in each
    ]
    predicate = Predicate.of(draft.say(own * 3 + frames("extreme", generic), (), key))
    order = Order.HIGHEST if is_high != key.is_flipped else Order.LOWEST
    return draft.case(
        draft.say(frames("extreme", "either"), P=predicate.finite()),
        (Operation.TOP, draft.sheet.name, order, key),
    )


def check(draft: Draft) -> Case:
    if draft.rng.random() < 0.12:
        conditions = draft.conditions([0, 1, 0.3])
        form, slots = draft.predicates(conditions)
        is_listed = form == "mine" or draft.rng.random() < 0.6
        phrasings = [each for each in frames("check", "some") if ("{np}" in each) == is_listed]
        return draft.case(draft.say(phrasings, conditions if is_listed else (), **slots), (Operation.EXISTS,))
    subject = (
        draft.subject()
        if draft.sheet.name
        else f"the {draft.noun_phrase(draft.conditions([0, 3, 1]), False)}"
    )
    if draft.sheet.name and draft.rng.random() < 0.04:
        return draft.case(draft.say(frames("check", "listed"), S=subject), (Operation.EXISTS,))
    tested = draft.field(besides=[draft.sheet.code])
    row = draft.row if draft.rng.random() < 0.45 else draft.rng.randrange(len(draft.sheet.table))
    mention = draft.use(draft.mention.any(tested, row, may_deny=False))
    if mention.value and tested.kind is not Kind.DATE and draft.rng.random() < 0.2:
        text = draft.say(frames("check"), (), tested, S=subject, V=mention.value)
    else:
        text = mention.predicate(draft.rng).question(
            subject, many=subject.endswith("s") and subject.islower()
        )
    return draft.case(
        text + draft.rng.choice(["", "", "", "", " yet"]) * (not mention.value), (Operation.EXISTS,)
    )


def difference(draft: Draft) -> Case:
    if draft.rng.random() < 0.15:
        key = draft.field(Kind.TEXT).key
        text = draft.say(
            frames("count", "difference"), V=draft.field_slot(key, ""), W=draft.field_slot(key, "")
        )
        return draft.case(text, (Operation.COUNT_DIFFERENCE,))
    measured = draft.amount(Kind.NUMBER, Kind.DATE)
    generic = frames("difference", "date" if measured.kind is Kind.DATE else "any")
    return draft.case(
        draft.say(measured.lines["gap"] * 4 + generic, (), measured), (Operation.DIFFERENCE, measured)
    )


def groups(draft: Draft) -> Case:
    grouped, key = (
        draft.field(Kind.TEXT),
        draft.rng.choice(["commonest"] * 5 + ["rarest", "highest", "highest", "lowest", "either"]),
    )
    if grouped.whole.distinct_share > 0.8:
        raise Unfit
    if key == "either":
        text = draft.say(
            frames("groups", key),
            (),
            grouped,
            V=draft.field_slot(grouped.key, ""),
            W=draft.field_slot(grouped.key, ""),
        )
        return draft.case(text, (Operation.COMMONEST, grouped))
    if key in ("commonest", "rarest"):
        text = draft.say(frames("groups", key), draft.conditions([5, 1], grouped), grouped)
        return draft.case(text, (Operation[key.upper()], grouped))
    measured = draft.amount(Kind.NUMBER)
    order = Order.HIGHEST if (key == "highest") != measured.is_flipped else Order.LOWEST
    text = draft.say(frames("groups", key), (), grouped, M=measured.noun(draft.rng))
    return draft.case(text, (Operation.TOP_TOTAL, grouped, order, measured))


def in_order(draft: Draft) -> Case:
    key = draft.rng.choice(["first", "last", "next", "previous"])
    shown = draft.sheet.name if draft.sheet.name and draft.rng.random() < 0.7 else draft.field()
    if key in ("first", "last"):
        text = draft.say(frames("order", key), draft.conditions([2, 1], shown), shown)
        return draft.case(text, (Operation.TOP, shown, Order[key.upper()]))
    phrasings = frames("order", key)[: None if shown is draft.sheet.name else -1]
    return draft.case(
        draft.say(phrasings, (), shown, S=draft.field_slot(shown.key, "")), (Operation[key.upper()], shown)
    )


def against_row(draft: Draft) -> Case:
    compared, chance = draft.field(Kind.TEXT, *_ORDERED, besides=[draft.sheet.code]), draft.rng.random()
    mention = draft.use(draft.mention.against_row(compared, draft.row, draft.mention.row(draft.row).value))
    if chance < 0.25:
        return draft.case(mention.predicate(draft.rng).question(draft.subject(True)), (Operation.EXISTS,))
    form, slots = draft.predicates([mention])
    if chance < 0.45:
        return draft.case(draft.say(frames("count", form), **slots), (Operation.COUNT,))
    return draft.case(draft.asking_which(form, slots), (Operation.LIST, draft.sheet.name))


def through_link(draft: Draft) -> Case:
    if not (link := draft.sheet.fields.get("manager")) or (not link.column and draft.rng.random() < 0.8):
        raise Unfit
    shown, subject, row = draft.field(), draft.mention.row(draft.row).value, draft.row
    basis = Basis.LINK if draft.rng.random() < 0.75 else Basis.SECOND_LINK
    for _ in range(basis - Basis.ROW):
        subject = draft.rng.choice(
            [f"{subject}'s {link.noun(draft.rng)}", f"the {link.noun(draft.rng)} of {subject}"]
        )
    if shown is link:
        raise Unfit
    draft.wanted.append(Wanted(link, lambda each: each.basis is basis and each.through[0] == row))
    return draft.case(_asking_for(draft, shown, S=subject), (Operation.LIST, shown))


def own_question(draft: Draft) -> Case:
    operation, *words = (key := draft.rng.choice(draft.sheet.own_questions)).split()
    fields = [draft.sheet.fields[word] for word in words if word in draft.sheet.fields]
    order = next((Order[word] for word in words if word.isupper()), None)
    text = draft.say(draft.sheet.kind.lines[key])
    for name, state in (word.split(".") for word in words if "." in word):
        if name == "spent" and not draft.sheet.fields[name].is_flipped:
            return Case(text)
        draft.use(draft.mention.state(draft.sheet.fields[name], state))
    if order is not None and fields[1].is_flipped:
        order = Order(1 - order)
    goal = (Operation[operation], *fields[:1], *((order, fields[1]) if order is not None else ()))
    # One row's amount is also its total.
    is_one = operation == "TOTAL" and draft.wanted and draft.wanted[0].field.key == "notes"
    return draft.case(text, goal, *[(Operation.LIST, *fields[:1])] * bool(is_one))


def unanswerable(draft: Draft) -> Case:
    about = draft.field()
    predicate = draft.mention.any(about, draft.row).predicate(draft.rng)
    if predicate.is_mine:
        raise Unfit
    return Case(draft.say(frames("unanswerable"), (), about, Pp=predicate.finite(True)))
