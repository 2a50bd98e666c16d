import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.errors import ChatbotError
from chatbot.knowledge.library import Library, Skipped, is_table
from chatbot.knowledge.tables.table import Kind

HERE = Path(__file__).parent
TABLE = "Name,Department,Salary\nAna Ruiz,Sales,41000\nZoë Kay,Legal,52000\n"
ROWS = ["Name: Ana Ruiz; Department: Sales; Salary: 41000", "Name: Zoë Kay; Department: Legal; Salary: 52000"]


@pytest.fixture
def table_in(library, write):
    def read(content, name="a.csv", **options):
        library.add(write(name, content), "read", replace=True, **options)
        return library.tables()[0]

    return read


def rows_of(table):
    return [table.row_text(row) for row in range(len(table))]


def saved(rows, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("staff.csv", TABLE),
        ("staff.csv", "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n")),
        ("staff.csv", TABLE.replace("\n", "\r")),
        ("staff.csv", "sep=;\n" + TABLE.replace(",", ";")),
        ("staff.csv", "Staff, autumn,\n,,\n" + TABLE.replace("\nZ", "\n,,\n\nZ") + ",,\n"),
        ("staff.csv", TABLE.replace(",", " , ")),
        ("staff.csv", saved((line.split(",") for line in TABLE.splitlines()), quoting=csv.QUOTE_ALL)),
        ("staff.csv", "".join(f",{line},\n" for line in TABLE.splitlines())),
        ("staff.csv", "".join(f"{n},{row}\n" for n, row in zip(["", 0, 1], TABLE.splitlines(), strict=True))),
        ("staff.csv", TABLE.replace("Zoë", "Name,Department,Salary\nZoë")),
        ("staff.csv", TABLE + "Total,,93000\n"),
        ("staff.csv", TABLE + ",,93000\n"),
        ("staff.csv", TABLE.replace("Ana", ",,£\nAna")),
        ("staff.csv", f"```csv\n{TABLE}```\n"),
        ("staff.csv", TABLE + "Total,,93000\nExported by the payroll system on Monday\n"),
        ("staff.csv", TABLE.encode("cp1252")),
        ("staff.tsv", TABLE.replace(",", "\t")),
        ("staff.txt", TABLE.replace(",", "\t").encode("utf-16")),
        ("staff.csv.gz", gzip.compress(TABLE.encode())),
    ],
)
def test_a_table_has_the_same_rows_however_it_was_saved(table_in, name, content):
    assert rows_of(table_in(content, name)) == ROWS


@pytest.mark.parametrize(
    ("content", "first"),
    [
        (
            "Name,Dept,City,\nAna,Sales,Leeds,new\nBo,Legal,York,old\n",
            "Name: Ana; Dept: Sales; City: Leeds; Column 4: new",
        ),
        (
            "Name,,City,Team\nAna,x1,Leeds,Red\nBo,x2,York,Blue\n",
            "Name: Ana; Column 2: x1; City: Leeds; Team: Red",
        ),
        (
            "Name,Dept,City\nAna,Sales,Leeds,new\nBo,Legal,York,old\n",
            "Name: Ana; Dept: Sales; City: Leeds; Column 4: new",
        ),
        (
            'Item,"Unit\nprice",Shop\nKettle,24,Hollis\nLamp,9,Hollis\n',
            "Item: Kettle; Unit price: 24; Shop: Hollis",
        ),
        (
            'Item\t"Unit\nprice"\tShop\nKettle\t24\tHollis\nLamp\t9\tHollis\n',
            "Item: Kettle; Unit price: 24; Shop: Hollis",
        ),
        (
            "Order,Status,Buyer\nA100,Shipped,Ana\nA101,Delivered,Bo\n",
            "Order: A100; Status: Shipped; Buyer: Ana",
        ),
        ("Wand,Fate,Wizard\nOak,Snapped,Zorb\nAsh,Burned,Quux\n", "Wand: Oak; Fate: Snapped; Wizard: Zorb"),
        ("beast,haunt,prey\nzorb,swamps,eels\nquux,hills,ants\n", "beast: zorb; haunt: swamps; prey: eels"),
        ("ID,Name,City\n,Ana,Leeds\n7,Bo,York\n8,Cy,Bath\n", "Name: Ana; City: Leeds"),
        ("First name,Surname,City\nAna,Ruiz,Leeds\nBo,Chen,York\n", "Name: Ana Ruiz; City: Leeds"),
        ("Name,Motto\nAna,\x1b[2Jonward\x07 ho\nBo,up\n", "Name: Ana; Motto: onward ho"),
    ],
)
def test_the_header_and_the_first_row_are_told_apart(table_in, content, first):
    assert table_in(content).row_text(0) == first


def test_totals_are_left_out_but_not_a_shop_called_total(library, write):
    content = "Payee,Kind,Amount\nTotal,Fuel,40\nAldi,Food,10\nSubtotal,,50\n"
    content += "Lidl,Food,5\nTotal Gym,Sport,7\nGrand total,,62\n"
    added = library.add(write("a.csv", content))
    assert (added.rows, added.skipped) == (4, (Skipped("is a total of other rows", 2, 4),))


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["-50", "50", "−7"], Kind.NUMBER, [-50, 50, -7]),
        (["£1,200.50", "-£3", "(£4.00)", "£-2"], Kind.NUMBER, [1200.5, -3, -4, -2]),
        (["1.200,50 €", "3,5 €", "1.000 €"], Kind.NUMBER, [1200.5, 3.5, 1000]),
        (["1.25e+03", "-3E-01", "１２"], Kind.NUMBER, [1250, -0.3, 12]),
        (["12%", "7.5%"], Kind.NUMBER, [12, 7.5]),
        (["500 g", "2 kg", "1 kg"], Kind.NUMBER, [0.5, 2, 1]),
        (["1970-01-03", "2 Jan 1970", "January 5, 1970"], Kind.DATE, [2, 1, 4]),
        (["13/01/1970", "01/02/1970"], Kind.DATE, [12, 31]),
        (["01/13/1970", "01/02/1970"], Kind.DATE, [12, 1]),
        (["9:30", "2pm"], Kind.TIME, [570, 840]),
        (["Yes", "no"], Kind.FLAG, [1, 0]),
        (["07700 900123", "07700 900456"], Kind.TEXT, []),
        (["4111111111111111", "5500005555555559"], Kind.TEXT, []),
        (["12 Elm", "3 Oak", "7 Ash"], Kind.TEXT, []),
    ],
)
def test_cells_are_typed_and_stay_as_written(table_in, cells, kind, values):
    column = table_in(
        saved([("Name", "Value"), *((f"row{n}", cell) for n, cell in enumerate(cells))])
    ).columns[1]
    assert (column.kind, column.values.tolist()) == (kind, values)
    assert [column.cell(row) for row in range(len(cells))] == cells


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_sheet_of_a_workbook_is_a_table(library, suffix):
    assert is_table(path := HERE / f"harbour.{suffix}")
    added = library.add(path)
    crew, boats = library.tables()
    assert (added.sheets, crew.name, boats.name) == (2, "harbour/Crew", "harbour/Boats")
    assert rows_of(crew)[1:] == [
        "Name: Bo Chen; Joined: 2021-11-02; Rate: 14; Insured: FALSE",
        "Name: Cy Dunn; Joined: 2025-01-09; Rate: 0.3; Insured: TRUE",
    ]
    assert rows_of(boats) == ["Boat: Petrel; Berth: 4", "Boat: Skua; Berth: 7"]
    assert Skipped("is a total of other rows", 1, 7) in added.skipped


def test_a_header_that_starts_with_a_number_sign_may_have_a_title_of_digits(table_in):
    table = table_in("#,Episode,Timeslot,18-49\n1,Pilot,9:00 P.M.,1.0/3\n2,Pigs,9:00 P.M.,0.8/2\n")
    assert rows_of(table)[0] == "#: 1; Episode: Pilot; Timeslot: 9:00 P.M.; 18-49: 1.0/3"


def test_a_merged_label_belongs_to_each_of_its_rows_and_a_merged_amount_to_one(library):
    library.add(HERE / "merged.xlsx")
    assert rows_of(library.tables()[0]) == [
        "Room: Kitchen; Item: kettle; Cost: 30",
        "Room: Kitchen; Item: toaster; Cost: 45",
        "Room: Hall; Item: mirror; Cost: 80",
        "Room: Hall; Item: hooks",
    ]


def test_dates_that_read_two_ways_are_asked_about_and_the_answer_is_kept(library, write, command):
    path = write("visits.csv", "Name,Seen\nAna,03/04/2026\nBo,04/03/2026\n")
    asked = command("knowledge", "add", path).stderr
    assert "Is 03/04/2026 under Seen 3 April (day-first) or 4 March (month-first)?" in asked
    assert command("knowledge", "add", path, "--dates", "month-first").stderr == ""
    path.write_text("Name,Seen\nAna,03/04/2026\nBo,05/03/2026\n")
    assert library.sync(path).date_question is None
    first, second = library.tables()[0].columns[1].values
    assert second - first == 60


def test_another_column_settles_the_order_of_dates(library, write):
    assert not library.add(
        write("a.csv", "Name,From,To\nAna,03/04/2026,25/04/2026\nBo,04/03/2026,\n")
    ).date_question


def test_a_changed_table_replaces_itself_but_not_a_namesake(library, write, tmp_path):
    library.add(path := write("staff.csv", TABLE))
    path.write_text(TABLE.replace("Sales", "Audit"), encoding="utf-8")
    library.add(path)
    (tmp_path / "other").mkdir()
    with pytest.raises(ChatbotError, match="already a pack called staff"):
        library.add(other := write("other/staff.csv", TABLE))
    assert [library.sync(other).name, library.sync(other).name] == ["staff-2", "staff-2"]
    assert {each.name: each.columns[1].cell(0) for each in library.tables()} == {
        "staff": "Audit",
        "staff-2": "Sales",
    }
    other.unlink()
    assert [library.remove_source(other), library.remove_source(other)] == [True, False]
    assert [(each.name, each.rows) for each in library.packs()[1:]] == [("staff", 2)]


def test_a_temporary_folder_leaves_the_user_s_own_alone(library, home, write, tmp_path):
    library.add(write("staff.csv", TABLE))
    both = Library(home, tmp_path / "extra")
    both.add(HERE / "harbour.ods")
    assert (len(both.tables()), len(library.tables())) == (3, 1)


def test_a_damaged_table_is_named(library, write):
    library.add(write("staff.csv", TABLE))
    path = library.folder / "staff.table"
    path.write_bytes(path.read_bytes()[:-9] + b"\xff" * 9)
    with pytest.raises(ChatbotError, match="staff.table is damaged"):
        library.tables()


def test_a_table_that_the_first_version_stored_still_opens(library):
    library.folder.mkdir(parents=True)
    (library.folder / "staff.table").write_bytes((HERE / "version-1.table").read_bytes())
    (table,) = library.tables()
    assert rows_of(table) == ROWS
    assert table.code_of(table.columns[0], "Zoë Kay") == 1


CELLS = st.text("ab 1,.\"'é-£\n", max_size=5).map(lambda text: " ".join(text.split()))


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8), st.sampled_from(",;"))
def test_every_cell_comes_back_as_it_was_saved(table_in, cells, delimiter):
    rows = [(f"row{n}", "x", "y", *each) for n, each in enumerate(cells)]
    table = table_in(saved([("Name", "Kind", "Type", "Size", "Note"), *rows], delimiter), form="table")
    assert [tuple(column.cell(row) for column in table.columns) for row in range(len(table))] == rows
