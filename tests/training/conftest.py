"""Small invented samples of the public data sets, in their published forms."""

import csv
import gzip
import io
import json
import tarfile
import zipfile
from itertools import product

import pytest

PEOPLE = ["Ada Marsh", "Boris Quill", "Carla Denholm", "Dev Anand", "Edith Crane", "Farid Noor"]
TOWNS = ["Norby", "Eastwick", "Harlow", "Kelso", "Dunmore", "Alder"]
THINGS = ["lamp", "ladder", "basket", "fiddle", "wagon", "anchor", "hammer", "blanket", "candle", "barrel"]
COLOURS = ["red", "green", "blue", "white", "black"]
BORN = list(zip(PEOPLE, TOWNS, strict=True))
SPLITS = ("train", "valid", "test")

MOVES = """1 Mary went to the garden.
2 Mary took the apple.
3 John moved to the office.
4 Mary travelled to the kitchen.
5 John went to the hallway.
6 Where is the apple? \tkitchen\t2 4
"""
PUZZLES = {
    17: "1 The star is above the ring.\n2 Is the ring below the star?\tyes\t1\n",
    18: "1 The tub is bigger than the jar.\n2 Does the tub fit in the jar?\tno\t1\n",
    19: "1 The yard is north of the barn.\n2 The barn is east of the shed.\n"
    "3 How do you go from the yard to the shed?\ts,w\t1 2\n",
}


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def as_zip(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def babi():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for folder, task, split in product(("en", "en-10k", "hn"), range(1, 21), ("train", "test")):
            member = tarfile.TarInfo(f"tasks_1-20_v1-2/{folder}/qa{task}_some-task_{split}.txt")
            member.size = len(content := (PUZZLES.get(task, MOVES) * 25).encode())
            archive.addfile(member, io.BytesIO(content))
    return {"babi.tar.gz": packed.getvalue()}


def squad():
    def paragraph(person, town):
        context = f"{person} was born in {town}. The town has a mill and a market."
        answers = [{"text": town, "answer_start": context.index(town)}] * 2
        asked = [{"id": "1", "question": f"Where was {person} born?", "answers": answers}]
        return {"context": context, "qas": asked}

    def articles(*titles):
        return {
            "data": [{"title": each, "paragraphs": [paragraph(*pair) for pair in BORN]} for each in titles]
        }

    second = articles("Warsaw", "Oxygen")
    for article in second["data"]:
        article["paragraphs"][0]["qas"].append({"id": "2", "question": "Who built the mill?", "answers": []})
    shifts = dict.fromkeys(
        ("reddit_v1.0.json", "amazon_reviews_v1.0.json", "new_wiki_v1.0.json"), articles("x")
    )
    return {"dev-v1.1.json": articles("Warsaw", "Oxygen"), "dev-v2.0.json": second, **shifts}


def tales():
    """The training tale is long, since the story network's haystacks take 1,500 sentences of filler."""
    members = {}
    for split, people in (("train", PEOPLE), ("val", PEOPLE[:1]), ("test", PEOPLE[:1])):
        sections = [["section", "text"]]
        questions = [["cor_section", "question", *(f"answer{n}" for n in range(1, 7))]]
        for number, (person, town, colour) in enumerate(product(people, TOWNS, COLOURS), 1):
            sections.append(
                [number, " ".join(f"{person} left the {colour} {each} in {town}." for each in THINGS)]
            )
            questions.append([number, f"Where did {person} leave the {colour} lamp?", town, *[""] * 5])
        root = "FairytaleQAData-main/data-by-train-split"
        members[f"{root}/section-stories/{split}/fox-story.csv"] = as_csv(sections)
        members[f"{root}/questions/{split}/fox-questions.csv"] = as_csv(questions)
    return {"FairytaleQAData.zip": as_zip(members)}


def sentences():
    judged = {
        "Who rang a bell?": [{"isValid": True, "spans": [[0, 1]]}] * 2,
        "Why did a bell ring?": [{"isValid": True, "spans": [[1, 2]]}, {"isValid": False}],
    }
    labels = {text: {"questionString": text, "answerJudgments": each} for text, each in judged.items()}
    roles = {
        "sentenceTokens": ["Ada", "rang", "a", "bell", "."],
        "verbEntries": {"1": {"questionLabels": labels}},
    }
    conllu = (
        "# newdoc id = email-box-1\n# sent_id = a\n# newpar id = p1\n"
        "# text = The parcel came to the office on Monday.\n1\tThe\tthe\tDET\n\n"
        "# text = Did you see it = there?\n\n# newpar id = p2\n# text = Thanks.\n\n"
    )
    novel = "Licence\r\n*** START OF THE EBOOK X ***\r\n\r\nIt rained all\r\nnight. The road flooded."
    return {
        "wiki-sentences.tsv": "w:1\tBoris sold the boat .\n",
        **dict.fromkeys(("dev.tsv", "test.tsv"), "w:1\t0\t7\t0\t1\tWho sold the boat?\t0\t8:0\t9:0\n"),
        **dict.fromkeys(("dev.jsonl.gz", "test.jsonl.gz"), gzip.compress(json.dumps(roles).encode())),
        **{f"en_ewt-ud-{split}.conllu": conllu for split in ("train", "dev", "test")},
        **{
            f"pg{number}.txt": novel + "\r\n*** END OF THE EBOOK X ***\r\nLicence"
            for number in (1342, 1661, 2600)
        },
    }


def dialogues():
    def turn(speaker, text, *acts):
        return {"speaker": speaker, "utterance": text, "frames": [{"actions": [{"act": a} for a in acts]}]}

    turns = [
        turn("USER", "Where is the cafe?", "REQUEST"),
        turn("SYSTEM", "It is on Mill Lane.", "INFORM", "INFORM"),
        turn("USER", "Thanks, bye.", "THANK_YOU", "GOODBYE"),
    ]
    intents = [["hello there", "greeting"], ["what time is it", "time"], ["add jam", "shopping_list_update"]]
    personas = [["user 1 personas", "user 2 personas"], ["I keep bees.\nI am a nurse.", "I keep bees.\n"]]
    chat = {
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [{"speaker": "Ada", "text": "I bought\na kayak."}],
        "session_2_date_time": "9:00 am on 2 June, 2023",
    }
    asked = [
        {"question": "When did Ada buy a kayak?", "answer": 2023, "category": 2},
        {"question": "What did Boris buy?", "adversarial_answer": "a kayak", "category": 5},
    ]
    return {
        **{f"dialogues_{n:03}.json": [{"dialogue_id": f"{n}_0", "turns": turns}] for n in range(1, 14, 2)},
        "data_full.json": {"train": intents},
        **{f"Synthetic-Persona-Chat_{split}.csv": as_csv(personas) for split in ("valid", "test")},
        "locomo10.json": [
            {"sample_id": f"conv-{n}", "conversation": chat, "qa": asked} for n in (26, 30, 41)
        ],
    }


def simple_questions():
    rows = [(who, "place of birth", town, f"where was {who} born\n", "P19") for who, town in BORN]
    rows += [(town, "place of birth", who, f"who was born in {town}\n", "R19") for who, town in BORN]
    files = {}
    for split in SPLITS:
        name = f"annotated_wd_data_{split}_answerable"
        files[f"{name}.txt"] = tsv(("Q1", row[4], "Q2", row[3].strip()) for row in rows)
        numbered = ([number, *row[:4]] for number, row in enumerate(rows))
        files[f"n_{name}.csv"] = as_csv([["", "e1", "p", "e2", "q"], *numbered])
    relation = "fb:people.person.place_of_birth"
    freebase = [
        (1, who, who.lower(), relation, town, f"where was {who} born", "O O I I O") for who, town in BORN
    ]
    return files | dict.fromkeys(("valid.txt", "test.txt"), tsv(freebase))


def triples():
    templates = [
        {"left": "where was ", "right": " born?", "source": "interface:automatic labeler"},
        {"left": " ", "right": " was born where?", "source": "interface:6a1"},
        {"left": "birthplace of ", "right": "?", "source": "simple_questions_v2"},
    ]
    names = [*PEOPLE, *TOWNS]
    concepts = [(kind, thing, "tool", 1) for thing in THINGS for kind in ("IsA", "HasA", "PartOf")]
    others = {
        "AtLocation": "shed",
        "CapableOf": "fall",
        "Desires": "oil",
        "HasProperty": "old",
        "MadeOf": "wood",
    }
    concepts += [(kind, thing, target, 1) for thing in THINGS for kind, target in others.items()]
    pattern = json.dumps({"pattern": "[X] was born in [Y]."})
    return {
        "template_library.json": [{"template_key": {"p": "P19"}, "templates": templates}],
        "preferred_labels.json": {"P19": "place of birth"},
        "pararel.zip": as_zip({"pararel-main/data/pattern_data/graphs_json/P19.jsonl": pattern}),
        "FB15k_mid2name.txt": tsv((f"/m/{n}", name.replace(" ", "_")) for n, name in enumerate(names)),
        "entity2id.txt": tsv([[len(names)], *((f"/m/{n}", n) for n in range(len(names)))]),
        "relation2id.txt": "1\n/people/person/place_of_birth\t0\n",
        **{f"{split}2id.txt": f"1\n{n} {n + len(PEOPLE)} 0\n" for n, split in enumerate(SPLITS)},
        "train100k.txt.gz": gzip.compress(tsv(concepts).encode()),
    }


def films():
    facts = ["Low Tide|directed_by|Ada Marsh", "High Noon Tea|directed_by|Ada Marsh"]
    facts += ["Low Tide|release_year|1971", "High Noon Tea|release_year|1980"]
    asked = {
        1: "who directed [Low Tide]\tAda Marsh\n",
        2: "which films share a director with [Low Tide]\tHigh Noon Tea\n",
        3: "when did the films by the director of [Low Tide] come out\t1980\n",
    }
    files = {f"{hops}-hop/vanilla/qa_{split}.txt": asked[hops] for hops in asked for split in ("dev", "test")}
    return files | {"kb.txt": "\n".join(facts) + "\n"}


def general_and_tables():
    general = [{"qId": "1", "qText": "what do they speak in peru?", "answers": ["Spanish Language"]}]
    table = '"Name","Home\ntown","Points"\n"Ada \\"Ace\\"","Norby","1,200"\n"Boris","Kelso","7"\n'
    asked = tsv(
        [
            ("id", "utterance", "context", "targetValue"),
            ("nt-0", "how many points has ada?", "csv/204-csv/1.csv", "1,200"),
            ("nt-1", "which towns are listed?", "csv/204-csv/1.csv", "Norby|Kel\\nso"),
        ]
    )
    members = {
        "csv/204-csv/1.csv": table,
        "data/training.tsv": asked,
        "data/pristine-unseen-tables.tsv": asked,
    }
    archive = as_zip({f"WikiTableQuestions/{name}": text for name, text in members.items()})
    files = {f"{part}.json": general for part in ("trainmodel", "val", "devtest", "test")}
    return files | {"WikiTableQuestions-1.0.2-compact.zip": archive}


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for sample in (
        babi,
        squad,
        tales,
        sentences,
        dialogues,
        simple_questions,
        triples,
        films,
        general_and_tables,
    ):
        for name, content in sample().items():
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


@pytest.fixture(scope="session")
def data(published, tmp_path_factory):
    """A tiny data folder. A file that the samples lack fails here, and is not fetched."""
    pytest.importorskip("tqdm")
    from chatbot.training.data_folder import make_data_folder

    folder = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("chatbot.training.data_folder.download", lambda source, *_: pytest.fail(source.address))
        make_data_folder(folder, published)
    return folder
