import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork


def said(proposal):
    return proposal.answer if proposal.confidence >= 0.5 else None


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    return KnowledgeNetwork(Library(tmp_path_factory.mktemp("starter")))


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    """The pack that the first release made of a table of four people."""
    library = Library(tmp_path_factory.mktemp("staff"))
    library.folder.mkdir()
    shutil.copy(Path(__file__).with_name("table-version-1.pack"), library.folder / "staff.pack")
    return KnowledgeNetwork(library)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the capital of Peru?", "Lima"),
        ("nairobi is the capital of which country", "Kenya"),
        ("What's the capital of Germnay?", "Berlin"),
        ("What is the capital of the USA?", "Washington"),
        ("Which element has the symbol Fe?", "iron"),
        ("What language is spoken in the country whose capital is Vienna?", "German"),
        ("Which planet is the largest?", "Jupiter"),
        ("How many countries border Portugal?", "1"),
        ("Is a whale a mammal?", "yes"),
        ("Is a whale a fish?", "no"),
        ("Is a poodle an animal?", "yes"),
        ("Is a dolphin a fish?", "no"),
        ("What kind of animal is a frog?", "amphibian"),
        ("Do snakes have legs?", "no"),
        ("Can penguins fly?", "no"),
        ("Is Sydney the capital of Australia?", "no"),
        ("What is glass made of?", "sand"),
        ("What does a dog eat?", "meat"),
        ("What does the giant panda eat?", "bamboo"),
        ("What colour is the sky?", "blue"),
        ("What is the opposite of big?", "small"),
    ],
)
def test_general_questions(starter, question, answer):
    assert said(starter.propose(question)) == answer


@pytest.mark.parametrize(
    "question",
    [
        "Where is my scarf?",
        "Where is the milk?",
        "Where does Mary work?",
        "Where is Daniel?",
        "Who owns the kettle?",
        "Which room is the kettle in?",
        "What does my cow eat?",
        "What does the dog eat?",
        "Where does the hamster live?",
        "What is the table made of?",
        "What is the capital of Narnia?",
        "Who is the mayor of Lima?",
        "Who is the mayor of the capital of Peru?",
        "What is the second largest ocean?",
    ],
)
def test_personal_and_unanswerable_questions_get_no_answer(starter, question):
    assert said(starter.propose(question)) is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who does Ana Ruiz report to?", "Bo Chen"),
        ("Who reports to Bo Chen?", "Ana Ruiz, Dev Rao"),
        ("What is Thackeray's favourite fossil?", "crinoid"),
        ("Which department is Imogen Thackery in?", "Research"),
        ("How many people work in Sales?", "2"),
        ("Who works in Sales and lives in Kyoto?", "Dev Rao"),
        ("Does Dev Rao work in Legal?", "no"),
        ("What is the favourite fossil of the manager of Ana Ruiz's manager?", "crinoid"),
        ("What is Ana Ruiz's phone number?", None),
    ],
)
def test_a_pack_that_was_made_from_a_table(staff, question, answer):
    assert said(staff.propose(question)) == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where does milk come from?", "cow"),
        ("Which animal gives us milk?", "cow"),
        ("Which animals give milk?", "cow, goat"),
        ("What is bread made of?", "flour"),
        ("What are the ingredients of bread?", "flour, water, yeast"),
        ("What is water made of?", "hydrogen, oxygen"),
        ("Who founded Google?", "Larry Page, Sergey Brin"),
        ("Does milk come from goats?", "yes"),
    ],
)
def test_the_typical_object_is_given_unless_all_are_asked_for_or_belong_together(starter, question, answer):
    proposal = starter.propose(question)
    assert (said(proposal), len(proposal.supports)) == (answer, answer.count(",") + 1)


def test_a_pack_that_marks_nothing_as_typical_gives_every_object(library, network, write):
    library.add(write("a.tsv", "zorbite\tmade of\tsand\nzorbite\tmade of\tclay\n"), form="triples")
    assert said(network.propose("What is zorbite made of?")) == "sand, clay"


def test_a_wide_table_is_screened_without_losing_the_column_asked_for(library, network, write):
    columns = [*(f"trait{n}" for n in range(60)), "birthplace", "employer", "mascot"]
    facts = [
        f"{name}\t{column}\t{name[0]}{n}\n" for name in ("Ana Ruiz", "Bo") for n, column in enumerate(columns)
    ]
    library.add(
        write("a.tsv", "".join(facts[:20] + facts[60:63] + facts[20:60] + facts[63:])), form="triples"
    )
    asked = ["Where was Ana Ruiz born?", "Who does Ana Ruiz work for?", "What is Ana Ruiz's mascot?"]
    assert [said(network.propose(question)) for question in asked] == ["A60", "A61", "A62"]
    assert len(network.rank(asked[0])) < 30


def test_the_chain_is_shown_in_hop_order_with_its_rivals(staff):
    proposal = staff.propose("Which department is Ana Ruiz's manager in?")
    assert [(fact.text, fact.pack, fact.source) for fact in proposal.supports] == [
        ("Ana Ruiz — Manager — Bo Chen", "staff", "knowledge"),
        ("Bo Chen — Department — Legal", "staff", "knowledge"),
    ]
    for hop in proposal.hops:
        assert hop.candidates[0] == hop.chosen[0]
        assert len(hop.candidates) > 1


@pytest.mark.parametrize(
    ("question", "entity", "answer", "hops"),
    [
        ("Which country does Ravi live in?", "Lima", "Peru", 1),
        ("what currency will I need on my trip", "Kyoto", "Japanese Yen", 2),
        ("Which continent was my aunt born on?", "Kenya", "Africa", 1),
    ],
)
def test_questions_about_an_entity_that_the_story_found(starter, question, entity, answer, hops):
    proposal = starter.propose_about(question, entity)
    assert (said(proposal), len(proposal.hops)) == (answer, hops)


def test_the_story_s_own_answer_is_not_elaborated(starter):
    assert said(starter.propose_about("Where does Ravi live?", "Lima")) is None


def test_a_long_list_says_what_it_leaves_out(library, network, write):
    library.add(write("a.tsv", "".join(f"Song {n}\tperformer\tThe Zorbs\n" for n in range(3000))))
    proposal = network.propose("Which songs did The Zorbs perform?")
    assert proposal.answer.endswith("Song 14 and 2,985 more")
    assert len(proposal.supports) == 15


def test_a_fact_that_says_not_is_not_its_opposite(library, network, write):
    library.add(write("a.tsv", "perch\tNotCapableOf\tclimb trees\nzorb\tCapableOf\tdig holes\n"))
    assert said(network.propose("What can a perch do?")) is None
    assert said(network.propose("What can a zorb do?")) == "dig holes"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who played Han Solo?", "Harrison Ford"),
        ("Where was Marie Curie born?", "Warsaw"),
        ("What is the state bird of Ohio?", "northern cardinal"),
        ("Which airport is nearest to Prague?", "Václav Havel Airport"),
        ("Which airport is nearest to Florence?", None),
        ("Who played Winnie the Pooh?", None),
        pytest.param(
            "Who does Cristiano Ronaldo play for?",
            None,
            marks=pytest.mark.xfail(strict=True, reason="what he is known for is taken for his team"),
        ),
    ],
)
def test_a_general_question_gets_an_answer_of_the_right_kind_or_none(starter, question, answer):
    assert said(starter.propose(question)) == answer


def test_a_rare_relation_of_a_hub_is_found(library, network, write):
    common = "".join(f"{name}\ttrait{n}\tvalue{n}\n" for n in range(500) for name in ("Zorbia", "Blahland"))
    library.add(write("a.tsv", common + "Zorbia\tanthem\tOnward\n"))
    assert said(network.propose("What is the anthem of Zorbia?")) == "Onward"


WORDS = st.from_regex("what|is|the|a|of|Peru|whale|mammal|capital|Lima|Bo|Chen|manager|s", fullmatch=True)


@given(st.text(max_size=40) | st.lists(WORDS, max_size=60).map(" ".join), st.text(max_size=8) | WORDS)
def test_any_text_gives_a_proposal_whose_answer_has_supports(staff, question, entity):
    for proposal in (staff.propose(question), staff.propose_about(question, entity)):
        assert 0 <= proposal.confidence <= 1
        assert (proposal.answer is None) == (not proposal.supports)
