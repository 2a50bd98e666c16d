import contextlib
import gzip
import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.errors import ChatbotError
from chatbot.knowledge.library import Skipped

TABLE = "Name,Department,Salary\nAna Ruiz,Sales,41000\nZoë Kay,Legal,52000\n"
TRIPLES = "Zorb\tcapital\tQuux\nBlah\truled by\tXan\n"
TRIPLE_FACTS = {("Zorb", "capital", "Quux"), ("Blah", "ruled by", "Xan")}


def quoted(text, delimiter):
    return "".join('"' + line.replace(delimiter, f'"{delimiter}"') + '"\n' for line in text.splitlines())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("facts.tsv", TRIPLES),
        ("facts.tsv", "Subject\tRelation\tObject\n" + TRIPLES),
        ("facts.tsv", "\ufeffMy facts\t\t\r\n\r\n" + TRIPLES.replace("\n", "\r\n")),
        ("facts.tsv", quoted(TRIPLES, "\t")),
        ("facts.csv", TRIPLES.replace("\t", ",")),
        ("facts.csv", "head;predicate;tail\n" + TRIPLES.replace("\t", ";")),
        ("facts.txt", TRIPLES.replace("\t", "|")),
    ],
)
def test_triples_give_the_same_facts_however_they_were_saved(facts_in, name, content):
    assert facts_in(name, content) == TRIPLE_FACTS


def test_quotes_in_a_tsv_are_literal(facts_in):
    facts = {('"Heroes"', "performer", "Bowie"), ('12" single', "is a", '"record')}
    assert facts_in("a.tsv", "".join("\t".join(fact) + "\n" for fact in sorted(facts))) == facts


def test_control_characters_do_not_reach_the_pack(facts_in):
    assert facts_in("a.tsv", "Zorb\tmotto\t\x1b[2Jonward\x07 ho\n") == {("Zorb", "motto", "onward ho")}


def test_skipped_rows_are_counted_with_their_cause(library, write):
    added = library.add(write("a.tsv", TRIPLES * 2 + "only\ttwo\nx\t\tz\na\tb\tc\td\nagain\ttwo\n"))
    assert (added.facts, added.repeated) == (2, 2)
    assert set(added.skipped) == {
        Skipped("has fewer than 3 cells", 2, 5),
        Skipped("has an empty cell", 1, 6),
        Skipped("has more than 3 cells", 1, 7),
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "Zorb,capital,Quux,sure\nBlah,ruled by,Xan,maybe\n", "line 1 looks like data"),
        ("a.csv", "just some\nlines of prose\n", "has no columns"),
        ("a.csv", "Ana,Sales,41000,Leeds\nBo,Legal,52000,York\n", "line 1 looks like data"),
        (
            "a.tsv",
            "Wizard\tWand\tHouse\nZorb\tOak\tRed\nQuux\tAsh\tBlue\n",
            "could be a fact or column titles",
        ),
        ("a.csv", TABLE + 'Bo,"Sales,1\nCy,Legal,2\n', "line 4 has a stray quote"),
        ("a.xlsx", b"PK\x03\x04", "not a workbook"),
        ("a.numbers", b"PK\x03\x04", "save it as CSV"),
        ("a.csv.gz", gzip.compress(TABLE.encode())[:-12], "unfinished gzip"),
        ("a.xml", "<html></html>", "not a WordNet"),
        ("a.xml", "<LexicalResource><Lexicon", "not well-formed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(library, write, name, content, cause):
    with pytest.raises(ChatbotError, match=cause):
        library.add(write(name, content))
    assert [pack.name for pack in library.packs()] == ["starter"]


def test_limits_on_a_line_and_on_expansion(library, write):
    with pytest.raises(ChatbotError, match="line of over 4 MB"):
        library.add(write("long.tsv", TRIPLES + "x" * 5_000_000))
    bomb = gzip.compress(TRIPLES.encode()) + gzip.compress(b" " * 999_999 + b"\n") * 100
    with pytest.raises(ChatbotError, match="over 200 times its size"):
        library.add(write("bomb.tsv.gz", bomb))


def test_ntriples_are_shown_by_their_english_labels(library, facts_in):
    entity, label = "http://www.wikidata.org/entity", "<http://www.w3.org/2000/01/rdf-schema#label>"
    content = f"""# a comment
<{entity}/Q1> <http://www.wikidata.org/prop/direct/P36> <{entity}/Q2> .
<{entity}/Q1> {label} "Zorbie"@fr .
<{entity}/Q1> {label} "Zorbia"@en .
this is not a triple
<{entity}/Q2> {label} "Qu\\u00FCx \\"old\\""@en .
<{entity}/P36> {label} "capital"@en .
<http://example.org/New_Blah> <http://example.org/v#foundedIn> "1901"^^<http://example.org/year> .
"""
    assert facts_in("a.nt", content) == {
        ("Zorbia", "capital", 'Quüx "old"'),
        ("New Blah", "foundedIn", "1901"),
    }


def test_conceptnet_keeps_english_terms(facts_in):
    rows = [("UsedFor", "en/tin_opener/n/wn", "en/open_tins"), ("Synonym", "en/dog", "fr/chien")]
    content = "".join(f"/a/[/r/{r}/,/c/{s}/,/c/{o}/]\t/r/{r}\t/c/{s}\t/c/{o}\t{{}}\n" for r, s, o in rows)
    assert facts_in("assertions.csv", content) == {("tin opener", "UsedFor", "open tins")}


def test_conceptnet_s_symmetric_relations_hold_both_ways(facts_in):
    content = "/a/[/r/Antonym/,/c/en/hot/,/c/en/cold/]\t/r/Antonym\t/c/en/hot\t/c/en/cold\t{}\n"
    assert facts_in("assertions.csv", content) == {("hot", "Antonym", "cold"), ("cold", "Antonym", "hot")}


def test_reverb(facts_in):
    row = "7\tZorbs\tare found in\tQuux\tzorb\tbe find in\tquux\t3\t0.93\thttp://example.org/a\n"
    assert facts_in("tuples.txt", row) == {("Zorbs", "are found in", "Quux")}


WORDNET_FACTS = {("zorb", "is a kind of", "swamp beast"), ("zorb", "synonym", "zorble")}


def test_wordnet_as_xml(facts_in):
    entries = "".join(
        f'<LexicalEntry><Lemma writtenForm="{word}"/><Sense id="{word}" synset="{synset}"/></LexicalEntry>'
        for word, synset in [("zorb", "s1"), ("zorble", "s1"), ("swamp beast", "s2")]
    )
    synsets = '<Synset id="s1"><SynsetRelation relType="hypernym" target="s2"/></Synset><Synset id="s2"/>'
    content = f'<LexicalResource><Lexicon language="en">{entries}{synsets}</Lexicon></LexicalResource>'
    assert facts_in("wn.xml", content) == WORDNET_FACTS


@pytest.mark.parametrize("members", ["e-zorb e-zorble", "s-zorb s-zorble"])
def test_a_synset_is_called_by_its_first_member(facts_in, members):
    entries = "".join(
        f'<LexicalEntry id="e-{word}"><Lemma writtenForm="{word}"/>'
        f'<Sense id="s-{word}" synset="s1"/></LexicalEntry>'
        for word in ("zorble", "zorb")
    )
    synset = f'<Synset id="s1" members="{members}"/>'
    content = f"<LexicalResource><Lexicon>{entries}{synset}</Lexicon></LexicalResource>"
    assert facts_in("wn.xml", content) == {("zorb", "synonym", "zorble")}


def test_wordnet_as_an_archive_of_database_files(facts_in):
    data = b"""  1 The licence comes first.
00000010 05 n 02 zorb 0 zorble 0 001 @ 00000020 n 0000 | a gloss
00000020 05 n 01 swamp_beast 0 001 ~ 00000010 n 0000 | another
"""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("dict/data.noun")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    assert facts_in("WNdb.tar.gz", packed.getvalue()) == WORDNET_FACTS


PIECES = [
    b"a",
    b"Name",
    b"12",
    b"is",
    b"\t",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b" ",
    b"\xff",
    b"\0",
    b"<x:y>",
    b".",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map(b"".join) | st.binary(max_size=60),
    st.sampled_from(["a.tsv", "a.csv", "a.nt", "a.xml"]),
)
def test_any_bytes_give_facts_or_one_clear_line(facts_in, content, name):
    for form in (None, "triples", "table", "conceptnet", "reverb"):
        with contextlib.suppress(ChatbotError):
            assert facts_in(name, content, form)


NAMES = st.text("abcé 中\"'", min_size=1, max_size=4).map(lambda text: " ".join(text.split())).filter(bool)


@given(st.lists(st.tuples(NAMES, st.sampled_from(["r", "s t", "u"]), NAMES), min_size=1, max_size=30))
def test_a_pack_holds_exactly_the_facts_given(facts_in, facts):
    assert facts_in("a.tsv", "".join("\t".join(fact) + "\n" for fact in facts), "triples") == set(facts)
