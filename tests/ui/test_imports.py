import ast
from graphlib import TopologicalSorter
from pathlib import Path

import chatbot.ui


def test_no_modules_of_the_screen_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too."""
    folder = Path(chatbot.ui.__file__).parent
    imports = {}
    for path in folder.rglob("[!_]*.py"):
        nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        name = ".".join(("chatbot.ui", *path.relative_to(folder).with_suffix("").parts))
        imports[name] = {
            module
            for node in nodes
            for alias in node.names
            for module in (node.module, f"{node.module}.{alias.name}")
        }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("chatbot.ui.page") < order.index("chatbot.ui.app")
