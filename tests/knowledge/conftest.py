import pytest

from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.knowledge.pack import Pack


@pytest.fixture
def library(home):
    return Library(home)


@pytest.fixture
def network(library):
    return KnowledgeNetwork(library)


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.fixture
def facts_in(library, write):
    """The facts of the pack that a file becomes, or the rows of the table."""

    def read(name, content, form=None):
        library.add(write(name, content), "read", form, replace=True)
        if tables := library.tables():
            return {tables[0].row_text(row) for row in range(len(tables[0]))}
        return set(Pack(library.folder / "read.pack").triples())

    return read
