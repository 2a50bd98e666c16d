import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from chatbot import ChatbotError
from chatbot.sources.notes import read_note


def shown(path):
    return [" > ".join((*passage.context, passage.text)) for passage in read_note(path).passages]


def test_a_web_page(tmp_path):
    (path := tmp_path / "saved.html").write_text(
        "<html><head><title>Café</title><style>p {}</style></head><body><h2>Hours</h2>"
        "<p>O<i>pen</i> <b>9</b>\nto 5, code *7k* &lt;b&gt; %%x%%<script>hidden()</script></p>"
        "<ul><li>Menu<ul><li><input type=checkbox checked>soup</li></ul></li></ul>"
        "<table><tr><th>Item</th><th>Cost</th></tr><tr><td>tea</td><td>£2</td></tr></table></body></html>",
        "cp1252",
    )
    assert read_note(path).encoding == "windows-1252"
    assert shown(path) == [
        "saved Café > Hours > Open 9 to 5, code *7k* <b> %%x%%",
        "saved Café > Hours > Menu",
        "saved Café > Hours > Menu > done > soup",
        "saved Café > Hours > Item: tea; Cost: £2",
    ]


def test_a_word_file(tmp_path):
    def paragraph(text, style="Normal"):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    def table(*rows):
        cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row.split()) for row in rows)
        return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"

    body = paragraph("Rent", "Heading1") + paragraph("It is due on the 1st.")
    body += table("Room Size Cost", "loft 12 85") + table("Agent Bo", "Phone 0117")
    with zipfile.ZipFile(path := tmp_path / "Lease.docx", "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        )
    assert shown(path) == [
        "Lease > Rent > It is due on the 1st.",
        "Lease > Rent > Room: loft; Size: 12; Cost: 85",
        "Lease > Rent > Agent: Bo",
        "Lease > Rent > Phone: 0117",
    ]


def write_pdf(path, text, password=None):
    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = entries(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = entries(Font=entries(F1=font))
    content = ContentStream(None, None)
    content.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(path)


def test_a_pdf_file(tmp_path):
    write_pdf(path := tmp_path / "Boiler.pdf", "The warranty ends in 2031.")
    assert shown(path) == ["Boiler > The warranty ends in 2031."]


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("scan.pdf", lambda path: write_pdf(path, ""), "holds no text"),
        ("locked.pdf", lambda path: write_pdf(path, "Hi", "secret"), "needs a password"),
        ("cut.pdf", lambda path: path.write_bytes(b"%PDF-1.4\n1 0"), "is damaged"),
        ("cut.docx", lambda path: path.write_bytes(b"PK"), "is damaged"),
        ("old.doc", lambda path: path.write_bytes(b"x"), "save it as .docx"),
    ],
)
def test_a_document_that_cannot_be_read_says_why(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(ChatbotError, match=f"{name} .*{cause}"):
        read_note(tmp_path / name)
