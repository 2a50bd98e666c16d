"""Turns Word and HTML files into Markdown, and PDF files into plain text."""

import io
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.text.cleaning import check_length
from chatbot.text.files import MOST_FILE_CHARACTERS, open_bytes

MOST_DOCUMENT_BYTES = 200 << 20
_NO_LOG = logging.NullHandler()
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def html_as_markdown(html: str) -> tuple[str, str]:
    """The page's text and its title."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    # The tag stops a page that is only a file name or an address from raising a warning.
    page = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    title = page.title.get_text() if page.title else ""
    for hidden in page.select("title, script, style, template, svg, [hidden]"):
        hidden.extract()
    for box in page.select("input[type=checkbox]"):
        box.replace_with("☑ " if box.has_attr("checked") else "☐ ")
    # Markdown's marks would stay in the text inside a word. A paragraph in bold may be a heading.
    for span in page.select("i, em, b, strong"):
        if span.name in {"i", "em"} or span.previous_sibling or span.next_sibling:
            span.name = "span"
    for table in page.select("table"):
        cells = table.select("tr:first-child > td")
        if table.select_one("table"):  # It lays out the page.
            for part in [
                table,
                *(tag for tag in table.select("tr, td") if tag.find_parent("table") is table),
            ]:
                part.name = "div"
        elif len(cells) > 2 and len(table.select("tr", limit=2)) > 1 and not table.select_one("th"):
            # Word marks no titles. Two columns are left as they are: they may be names and values.
            for cell in cells:
                cell.name = "th"
    converter = MarkdownConverter(
        heading_style="atx", escape_misc=True, bullets="-", wrap=True, wrap_width=None
    )
    try:
        return converter.convert_soup(page).replace("%%", "\\%\\%"), title
    except RecursionError:
        raise ChatbotError("its tags are nested too deeply; save it as plain text") from None


def word_as_markdown(path: Path) -> str:
    import mammoth

    with _opened(path, "Word") as file:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
        if unpacked > MOST_DOCUMENT_BYTES:
            raise ChatbotError(f"{path} unpacks to over {MOST_DOCUMENT_BYTES >> 20} MB; divide it")
        no_pictures = mammoth.images.img_element(lambda picture: {})
        html = mammoth.convert_to_html(file, convert_image=no_pictures, style_map="p.Title => h1:fresh").value
    return html_as_markdown(html)[0]


def pdf_as_text(path: Path) -> str:
    from pypdf import PdfReader

    # Without a handler, each flaw that the library works around is printed.
    logging.getLogger("pypdf").addHandler(_NO_LOG)
    with _opened(path, "PDF") as file:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise ChatbotError(f"{path} needs a password; save a copy without one")
        text = "\n\n".join(page.extract_text() for page in reader.pages)
    if not text.strip():
        raise ChatbotError(f"{path} holds no text; a scan needs text recognition first")
    check_length(text, MOST_FILE_CHARACTERS, str(path))
    return text.translate(_LIGATURES).encode(errors="replace").decode()


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[io.BytesIO]:
    with open_bytes(path) as file:
        content = file.read(MOST_DOCUMENT_BYTES + 1)
    if len(content) > MOST_DOCUMENT_BYTES:
        raise ChatbotError(f"{path} is over {MOST_DOCUMENT_BYTES >> 20} MB; divide it")
    try:
        yield io.BytesIO(content)
    except ChatbotError:
        raise
    except Exception as error:  # A damaged file makes these libraries raise errors of every kind.
        raise ChatbotError(f"{path} is damaged, locked or not a {kind} file; save it again") from error
