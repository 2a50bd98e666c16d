"""Questions from the training splits of public sets, each with a pack in which other facts could mislead."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.features import Reply
from chatbot.knowledge.pack import Pack
from chatbot.training.data_files import rows_of
from chatbot.training.knowledge.examples import Case, Move
from chatbot.training.knowledge.phrasing import misnamed, roughened
from chatbot.training.knowledge.topics import entity_ids, relation_ids

_FILM_RELATIONS = {
    "directed_by": "director", "written_by": "screenwriter", "starred_actors": "cast member",
    "release_year": "publication date", "in_language": "original language", "has_genre": "genre",
    "has_tags": "keyword", "has_imdb_rating": "rating", "has_imdb_votes": "popularity",
}  # fmt: skip


class Asked(NamedTuple):
    """A question about `subject`; if `backward`, the fact runs from the answer to it."""

    question: str
    subject: str
    relation: str
    answer: str
    backward: bool = False


def pack_of(triples: Iterable[Sequence[str]], path: Path) -> Pack:
    builder = PackBuilder()
    for subject, relation, target in triples:
        builder.add(subject, relation, target)
    builder.write(path)
    return Pack(path)


def simple_questions(data: Path, splits: Sequence[str] = ("train", "valid")) -> list[Asked]:
    rows = [
        row for split in splits for row in rows_of(data / f"sq-wikidata-labels/{split}.tsv.gz") if all(row)
    ]
    return [
        Asked(text, subject, relation, answer, code[0] == "R")
        for subject, relation, answer, text, code in rows
    ]


def freebase_questions(data: Path, rng: random.Random, split: str = "valid") -> list[Asked]:
    """The set names few of its objects; the others borrow the name of an object of the same relation."""
    rows = rows_of(data / f"sq-freebase-names/{split}.txt.gz")
    names = {row[1]: row[2].title() for row in rows}
    objects = defaultdict(list)
    for _, relation, target in rows_of(data / "fb15k237/triples.tsv.gz")[::5]:
        objects[relation].append(target)
    rows = [row for row in rows if row[2] != row[5] and "I" in row[6] and row[2].strip()]
    for row in rows:
        row[3] = "/" + row[3].removeprefix("fb:").replace(".", "/")
        objects[row[3]] += [names[row[4]]] if row[4] in names else []
    anything = list(names.values())
    return [Asked(row[5], row[2].title(), row[3], rng.choice(objects[row[3]] or anything)) for row in rows]


def template_questions(data: Path, known: Sequence[Asked], rng: random.Random, each: int) -> list[Asked]:
    """KGConv's templates, about subjects of the right kind where SimpleQuestions has some."""
    alike = defaultdict(list)
    for asked in known:
        alike[asked.relation, asked.backward].append(asked)
    found = []
    for code, relation, template, _ in rows_of(data / "kgconv-templates/templates.tsv.gz"):
        backward = code.startswith("-")
        for _ in range(each if "{}" in template else 0):
            one, other = rng.choices(alike[relation, backward] or known, k=2)
            question = roughened(template.replace("{}", misnamed(one.subject, rng)), rng)
            found.append(Asked(question, one.subject, relation, other.answer, backward))
    return found


def verb_phrases(data: Path) -> dict[str, list[str]]:
    """ParaRel's ways to state a relation, such as "was born in", which is how ReVerb names relations."""
    labels = {row[0]: row[1] for row in rows_of(data / "kgconv-templates/templates.tsv.gz")}
    phrases = defaultdict(list)
    for path in sorted((data / "pararel/patterns").glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if path.stem in labels and (
                found := re.fullmatch(r"\[X\] ([\w ]+) \[Y\] ?\.", json.loads(line)["pattern"])
            ):
                phrases[labels[path.stem]].append(found[1])
    return phrases


def crowded_cases(
    questions: Sequence[Asked], path: Path, rng: random.Random, renamed: Mapping[str, str] | None = None
) -> list[Case]:
    """Gives each subject a few false facts, of relations that subjects like it have."""
    held, answers = defaultdict(set), defaultdict(list)
    related: dict[tuple[str, bool], set[tuple[str, bool]]] = defaultdict(set)
    for asked in questions:
        move = asked.relation, asked.backward
        held[asked.subject].add(move)
        answers[move].append(asked.answer)
        held["type " + asked.relation.rpartition("/")[0]].update([move] if asked.relation[0] == "/" else [])
    for moves in held.values():
        for move in moves if len(moves) < 40 else ():
            related[move] |= moves
    everything, triples, crowded = sorted(answers), [], set()
    neighbours = {move: sorted(related[move]) for move in everything}
    for asked in questions:
        facts = [((asked.relation, asked.backward), asked.answer)]
        if asked.subject not in crowded:
            crowded.add(asked.subject)
            near = neighbours[facts[0][0]]
            others = rng.sample(near, min(len(near), rng.randint(2, 7))) + rng.choices(everything, k=1)
            others += [(asked.relation, not asked.backward)] if rng.random() < 0.1 else []
            facts += [
                (move, rng.choice(answers[move] or [rng.choice(questions).subject]))
                for move in others
                if move not in held[asked.subject]
            ]
        for (relation, backward), answer in facts:
            name = (renamed or {}).get(relation, relation)
            triples.append((answer, name, asked.subject) if backward else (asked.subject, name, answer))
    pack = pack_of(triples, path)
    entities, relations = entity_ids(pack), relation_ids(pack)
    return [
        Case(each.question, (pack,), entities[each.subject], ((relations[name], each.backward),))
        for each in questions
        if each.subject in entities and (name := (renamed or {}).get(each.relation, each.relation))
    ]


def on_merged_pack(cases: Sequence[Case], packs: Sequence[Pack], path: Path) -> list[Case]:
    """The same questions on one pack of all the facts, in which many more of their words are names."""
    merged = pack_of((triple for pack in packs for triple in pack.triples()), path)
    entities, relations = entity_ids(merged), relation_ids(merged)
    return [
        replace(
            case,
            packs=(merged,),
            entity=entities[case.packs[0].names[case.entity]],
            moves=tuple((relations[case.packs[0].relations[number]], way) for number, way in case.moves),
        )
        for case in cases
    ]


def film_cases(data: Path, folder: Path, count: int, rng: random.Random) -> Iterator[Case]:
    """MetaQA gives no paths, so each phrasing gets the path that most often yields its answers."""
    triples = rows_of(data / "metaqa/kb.txt.gz", "|")
    pack = pack_of(triples, folder / "films.pack")
    renamed = pack_of(((s, _FILM_RELATIONS[r], o) for s, r, o in triples), folder / "films-renamed.pack")
    entities = entity_ids(pack)
    for hops in (1, 2, 3):
        by_template = defaultdict(list)
        for question, answers in rows_of(data / f"metaqa/{hops}-hop/vanilla/qa_dev.txt.gz"):
            before, name, after = re.split(r"\[(.*)\]", question)
            if name in entities:
                by_template[before, after].append(
                    (name, {entities.get(each, -1) for each in answers.split("|")})
                )
        paths: dict[tuple[str, str], tuple[Move, ...]] = {}
        for template, asked in by_template.items():
            fewest = sorted(asked, key=lambda pair: len(pair[1]))[:10]
            votes = Counter(
                moves
                for name, wanted in fewest
                for moves, reached in _paths(pack, entities[name], hops)
                if reached == wanted
            )
            paths |= {template: votes.most_common(1)[0][0]} if votes else {}
        for before, after in rng.choices(list(paths), k=count // 3):
            name, _ = rng.choice(by_template[before, after])
            text = before + misnamed(name, rng) + after
            case = Case(text if rng.random() < 0.6 else roughened(text, rng), (pack,), entities[name])
            case = replace(
                case, moves=paths[before, after], packs=(renamed if rng.random() < 0.25 else pack,)
            )
            if (
                hops == 1
                and (counted := re.sub(r"^(what|which) (films|movies)", r"how many \2", text)) != text
            ):
                case = replace(case, text=counted, reply=Reply.COUNT) if rng.random() < 0.3 else case
            yield case


def _paths(pack: Pack, origin: int, hops: int) -> list[tuple[tuple[Move, ...], set[int]]]:
    paths: list[tuple[tuple[Move, ...], set[int]]] = [((), {origin})]
    for hop in range(hops):
        longer: dict[tuple[Move, ...], set[int]] = defaultdict(set)
        for moves, frontier in paths:
            for entity in frontier if len(frontier) < 40 else ():
                for backward in (False, True):
                    for relation, run in pack.rows[backward].runs(entity):
                        if len(run) < 200:
                            longer[*moves, (relation, backward)].update(pack.rows[backward].reached(run))
        paths = [(moves, reached - {origin} if hop else reached) for moves, reached in longer.items()]
    return paths
