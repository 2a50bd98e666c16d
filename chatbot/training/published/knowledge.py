"""Facts as triples, with questions and phrasings for them."""

from chatbot.training.data_files import text_of
from chatbot.training.published.forms import (
    DataSet,
    Files,
    Made,
    as_json_lines,
    as_tsv,
    github_archive,
    gzipped,
    on_github,
    one_line,
    read_csv,
    read_json,
    read_tsv,
    zipped,
)

_SPLITS = ("train", "valid", "test")
_SIMPLE = {split: f"annotated_wd_data_{split}_answerable" for split in _SPLITS}
_WEB_QUESTIONS = {"train": ("trainmodel", "val", "devtest"), "test": ("test",)}


def _simple_questions(files: Files) -> Made:
    """The set holds only ids. A copy of it, row for row, holds their labels but not the direction."""
    for split, name in _SIMPLE.items():
        pairs = zip(read_csv(files[f"n_{name}.csv"]), read_tsv(files[f"{name}.txt"]), strict=True)
        rows = ([*(one_line(named[key]) for key in ("e1", "p", "e2", "q")), ids[1]] for named, ids in pairs)
        yield f"{split}.tsv.gz", as_tsv(rows)


def _kgconv(files: Files) -> Made:
    """Only the templates that were made for KGConv; the others come from sets that are reported on."""
    labels, origins = read_json(files["preferred_labels.json"]), dict[tuple[str, str, str], str]()
    for entry in read_json(files["template_library.json"]):
        code = entry["template_key"]["p"]
        for each in entry["templates"]:
            if each["source"].startswith("interface:") and (label := labels.get(code.lstrip("-"))):
                origin = "automatic" if "automatic" in each["source"] else "annotator"
                origins.setdefault((code, label, one_line(each["left"] + "{}" + each["right"])), origin)
    yield "templates.tsv.gz", as_tsv((*row, origin) for row, origin in sorted(origins.items()))


def _pararel(files: Files) -> Made:
    for name, content in zipped(files["pararel.zip"], r"pattern_data/graphs_json/P\d+\.jsonl").items():
        yield f"patterns/{name.rpartition('/')[2]}", content


def _fb15k237(files: Files) -> Made:
    """The first line of each numbered file is a count."""
    names = {code: name.replace("_", " ") for code, name in read_tsv(files["FB15k_mid2name.txt"])}
    entities = {number: names[code] for code, number in read_tsv(files["entity2id.txt"])[1:]}
    relations = {number: name for name, number in read_tsv(files["relation2id.txt"])[1:]}
    lines = (
        line for split in _SPLITS for line in files[f"{split}2id.txt"].read_text("utf-8").splitlines()[1:]
    )
    triples = (
        (entities[head], relations[relation], entities[tail])
        for head, tail, relation in map(str.split, lines)
    )
    yield "triples.tsv.gz", as_tsv(sorted(triples))


def _conceptnet(files: Files) -> Made:
    return ((name, text_of(path)) for name, path in files.items())


def _webquestions(files: Files) -> Made:
    for split, parts in _WEB_QUESTIONS.items():
        asked = (each for part in parts for each in read_json(files[f"{part}.json"]))
        records = ({"question": each["qText"], "answers": each["answers"]} for each in asked)
        yield f"{split}.jsonl.gz", as_json_lines(records)


SQ_WIKIDATA = DataSet(
    _simple_questions,
    on_github("askplatypus/wikidata-simplequestions", *(f"{name}.txt" for name in _SIMPLE.values()))
    + on_github("amy-hyunji/wiki_samplequestion", *(f"n_{name}.csv" for name in _SIMPLE.values())),
)
SQ_FREEBASE = DataSet(gzipped, by_hand=["valid.txt", "test.txt"], page="https://github.com/castorini/BuboQA")
KGCONV = DataSet(
    _kgconv, on_github("Orange-OpenSource/KGConv", "data/template_library.json", "data/preferred_labels.json")
)
PARAREL = DataSet(_pararel, github_archive("yanaiela/pararel"))
METAQA = DataSet(
    gzipped,
    by_hand=[
        "kb.txt",
        *(f"{hops}-hop/vanilla/qa_{split}.txt" for hops in (1, 2, 3) for split in ("dev", "test")),
    ],
    page="https://github.com/yuyuz/MetaQA",
)
FB15K237 = DataSet(
    _fb15k237,
    on_github(
        "thunlp/OpenKE", *(f"benchmarks/FB15K237/{each}2id.txt" for each in ("entity", "relation", *_SPLITS))
    )
    + on_github("yao8839836/kg-bert", "data/FB15k-237/FB15k_mid2name.txt"),
)
CONCEPTNET = DataSet(_conceptnet, ["https://ttic.uchicago.edu/~kgimpel/comsense_resources/train100k.txt.gz"])
WEBQUESTIONS = DataSet(
    _webquestions,
    on_github(
        "brmson/dataset-factoid-webquestions",
        *(f"main/{part}.json" for parts in _WEB_QUESTIONS.values() for part in parts),
    ),
)
