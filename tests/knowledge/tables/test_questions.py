import sqlite3
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat
from chatbot.knowledge.library import Library
from chatbot.knowledge.tables.builder import table_of
from chatbot.knowledge.tables.linking import find_conditions
from chatbot.knowledge.tables.network import shipped_network
from chatbot.knowledge.tables.profile import Profile
from chatbot.knowledge.tables.queries import Head, Operation, Query, run

NOW = datetime(2026, 5, 20, 9)
TABLES = {
    "staff": """ID,First name,Surname,Department,Manager,Salary,Started,Blood type,Phone,Favourite fossil
1,Ana,Ruiz,Sales,Bo Chen,"£41,000",2019-03-04,O-,555-0101,ammonite
2,Bo,Chen,Legal,Imogen Thackeray,"£52,000",2015-11-02,O,555-0102,trilobite
3,Dev,Rao,Sales,Bo Chen,"£38,500",2024-01-09,A+,,belemnite
4,Imogen,Thackeray,Research,,"£77,000",2011-06-20,B+,555-0104,crinoid
5,Grace,Liu,Legal,Bo Chen,"£45,000",2022-08-15,A+,555-0105,sea urchin
""",
    "orders": """Order,Date,Customer,Item,Amount,Status
1001,2026-03-02,Ola Berg,Kettle,£24.10,Shipped
1002,2026-03-19,Pat Quinn,Desk lamp,£31.20,Shipped
1003,2026-04-07,Ola Berg,Toaster,£18.00,Pending
1004,2026-04-21,Sam Okoro,Armchair,£240.00,Pending
1005,2026-05-05,Uma Das,Kettle,£24.10,Cancelled
Total,,,,£337.40,
""",
}


@pytest.fixture(scope="module")
def tabled(tmp_path_factory):
    home = tmp_path_factory.mktemp("tables")
    for name, content in TABLES.items():
        (home / f"{name}.csv").write_text(content, encoding="utf-8")
        Library(home).add(home / f"{name}.csv", now=NOW)
    clock = [NOW]
    with Chat(None, home=home, clock=lambda: clock[0]) as opened:
        yield opened, clock


@pytest.fixture
def chat(tabled):
    opened, clock = tabled
    clock[0] = NOW + timedelta(hours=1)
    opened.switch(None)
    return opened


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is Ana Ruiz's department?", "Sales"),
        ("How much does Thackeray earn?", "£77,000"),
        ("What is Thackeray's favourite fossil?", "crinoid"),
        ("Which department is Imogen Thackery in?", "Research"),
        ("Who does Ana Ruiz report to?", "Bo Chen"),
        ("Who reports to Bo Chen?", "Ana Ruiz, Dev Rao, Grace Liu"),
        ("Which department is Ana Ruiz's manager in?", "Legal"),
        pytest.param(
            "What is the favourite fossil of the manager of Ana Ruiz's manager?",
            "crinoid",
            marks=pytest.mark.xfail(strict=True, reason="the scorer follows only the first link"),
        ),
        ("Who has blood type O-?", "Ana Ruiz"),
        ("Who is not in Sales?", "Bo Chen, Imogen Thackeray, Grace Liu"),
        ("Who in Legal earns more than 50k?", "Bo Chen"),
        ("Who started before 2016?", "Bo Chen, Imogen Thackeray"),
        ("Who earns more than Bo Chen?", "Imogen Thackeray"),
        ("How many people work in Sales?", "2"),
        ("What is the average salary in Legal?", "£48,500"),
        ("How much more does Bo earn than Ana?", "£11,000"),
        ("Who earns the least?", "Dev Rao"),
        ("Who has the second highest salary?", "Bo Chen"),
        ("Does Dev Rao work in Legal?", "no"),
        ("What is the status of order 1003?", "Pending"),
        ("What is the total amount?", "£337.40"),
        ("How many orders were placed last month?", "2"),
        ("What is the most expensive item?", "Armchair"),
        ("What is the capital of Peru?", "Lima"),
        ("What is Dev Rao's phone number?", None),
        ("What is Ana Ruiz's shoe size?", None),
        ("What is Ana Chen's salary?", None),
        ("How much does Walter earn?", None),
        ("Has order 1009 shipped?", None),
        ("Where did I leave my keys?", None),
        ("How many books have I read?", None),
    ],
)
def test_a_table_added_today(chat, question, answer):
    assert chat.ask(question).answer == answer


def test_the_rows_and_the_working_are_shown(chat):
    answer = chat.ask("What is the total amount for Ola Berg?")
    assert (answer.answer, answer.source) == ("£42.10", "knowledge")
    assert answer.working == "total of Amount where Customer is Ola Berg: 2 rows"
    assert [(row.pack, row.id, row.text[:11]) for row in answer.supports] == [
        ("orders", 1, "Order: 1001"),
        ("orders", 3, "Order: 1003"),
    ]


def test_a_later_fact_overrules_a_cell_until_it_is_forgotten(chat):
    fact = chat.store("Order 1003 has shipped.")
    status = chat.ask("What is the status of order 1003?")
    assert status.answer == "Shipped"
    assert [(each.source, each.superseded) for each in status.supports] == [
        ("knowledge", True),
        ("story", False),
    ]
    assert chat.ask("How many orders have shipped?").answer == "3"
    pending = chat.ask("Which orders are pending?")
    assert (pending.answer, pending.supports[-1].text) == ("1004", fact.text)
    chat.forget(fact.id)
    assert chat.ask("How many orders have shipped?").answer == "2"


@pytest.mark.parametrize(
    ("told", "question", "answer"),
    [
        ("Dev Rao moved to Finance.", "Who works in Finance?", "Dev Rao"),
        ("Ana's salary is now £43,000.", "What is the total salary in Sales?", "£81,500"),
        ("Grace Liu is my landlord.", "What is my landlord's phone number?", "555-0105"),
        ("I had lunch with Dev in Legal.", "How many people work in Legal?", "2"),
        ("Maybe order 1003 has shipped.", "How many orders have shipped?", "2"),
        ("Ana left her scarf in the canteen.", "Where is Ana's scarf?", "canteen"),
    ],
)
def test_tables_and_told_facts_together(chat, told, question, answer):
    chat.store(told)
    assert chat.ask(question).answer.removeprefix("the ") == answer


def test_a_table_overrules_an_earlier_fact(chat, tabled):
    tabled[1][0] = NOW - timedelta(days=3)
    chat.store("Ana Ruiz works in Legal.")
    tabled[1][0] = NOW
    assert chat.ask("Which department does Ana Ruiz work in?").answer == "Sales"


def find(question, *tables):
    network = shipped_network()
    read = network.read(question, NOW.date())
    finding = read and network.find(read, network.shortlist(read, tables))
    return finding.answer if finding and finding.confidence >= 0.5 else None


def test_a_sign_is_part_of_a_value():
    table = table_of("accounts", ["Name", "Balance"], [("Ana Ruiz", "-50"), ("Bo Chen", "50")])
    assert [
        find(each, table)
        for each in ("Whose balance is 50?", "Whose balance is -50?", "Is Ana Ruiz's balance 50?")
    ] == ["Bo Chen", "Ana Ruiz", "no"]


def test_different_currencies_are_not_added():
    rows = [
        ("Hotel", "Paris", "€80"),
        ("Taxi", "Paris", "€15"),
        ("Train", "Leeds", "£40"),
        ("Lunch", "Leeds", "£9"),
    ]
    table = table_of("trip", ["Item", "City", "Cost"], rows)
    assert [
        find(each, table) for each in ("What is the total cost in Paris?", "What is the total cost?")
    ] == ["€95", None]


def test_a_figure_that_cannot_be_read_is_not_passed_over():
    rows = [("Hotel", "80"), ("Taxi", "15"), ("Train", "about 140"), ("Lunch", "9")]
    table = table_of("trip", ["Item", "Cost"], rows)
    asked = ("What is the cost of the train?", "What is the total cost?", "Which item has the highest cost?")
    assert [find(each, table) for each in asked] == ["about 140", None, None]


def test_dates_that_read_two_ways_are_shown_but_not_compared(library, write):
    library.add(write("staff.csv", "Name,Started\nAna,03/04/2026\nBo,04/03/2026\n"))
    assert [find(each, *library.tables()) for each in ("When did Ana start?", "Who started first?")] == [
        "03/04/2026",
        None,
    ]


def test_fifty_tables_do_not_confuse_a_question_about_one():
    tables = [
        table_of(f"team-{n}", ["Name", "Salary"], [(f"Ana Z{'z' * n}orb", f"{n + 1}00"), ("Bo Chen", "7")])
        for n in range(50)
    ]
    assert find(f"What is Z{'z' * 37}orb's salary?", *tables) == "3800"


AMOUNTS = st.decimals(-999, 999, places=2)


@given(
    st.lists(st.tuples(st.sampled_from(["red", "blue"]), AMOUNTS), min_size=1, max_size=12),
    st.integers(-999, 999),
)
def test_every_condition_and_total_agrees_with_sqlite(rows, bar):
    table, network = (
        table_of("a", ["Kind", "Amount"], [(kind, f"{amount + 0:f}") for kind, amount in rows]),
        shipped_network(),
    )
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE a (Kind, Amount)")
    database.executemany("INSERT INTO a VALUES (?, ?)", [(kind, int(100 * amount)) for kind, amount in rows])
    signs = {"IS": "=", "IS_NOT": "!=", "MORE": ">", "LESS": "<", "AT_LEAST": ">=", "AT_MOST": "<="}
    profile = Profile(network.lexicon, table)
    for condition in find_conditions(network.lexicon, network.read(f"red {bar}", date.today()), profile):
        if condition.basis.name in ("WORDS", "NUMBER"):
            value = 100 * condition.number if condition.column.kind else condition.shown
            query = f"SELECT sum(Amount) FROM a WHERE {condition.column.title} {signs[condition.test.name]} ?"
            (expected,) = database.execute(query, [value]).fetchone()
            result = run(table, Query(Head(Operation.TOTAL, table.columns[1]), (condition,)))
            assert (result and result.value) == (None if expected is None else Decimal(expected) / 100)
    database.close()


SAID = "what is the total how many Ana Bo Sales salary second 50k over March 2019 31/02/2020 not , 0 £ older"
WORDS = st.sampled_from([*SAID.split(), "last week"])


@given(st.text(max_size=30) | st.lists(WORDS, max_size=12).map(" ".join))
def test_any_text_is_read_without_error(tabled, text):
    network, tables = shipped_network(), Library(tabled[0].home).tables()
    if (question := network.read(text, NOW.date())) and (finding := network.find(question, tables)):
        assert 0 <= finding.confidence <= finding.relevance + 1e-6 <= 1.001
    change = network.change(text, NOW.date(), tables[0])
    assert change is None or change.row in range(len(tables[0]))
