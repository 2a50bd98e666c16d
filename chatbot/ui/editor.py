"""The command that opens a note at a line in the user's editor."""

import os
import shlex
import shutil
from pathlib import Path

from chatbot.errors import ChatbotError

_USUAL_EDITORS = ("nano", "vi", "notepad")
# Most editors take "+LINE FILE".
_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor"}
_TAKE_FILE_AND_LINE = {"subl", "zed", "hx", "helix"}
_TAKE_NO_LINE = {"notepad", "open", "xdg-open"}


def editor_command(path: Path, line: int) -> list[str]:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not (chosen := chosen or next(filter(shutil.which, _USUAL_EDITORS), "")):
        raise ChatbotError("set EDITOR to your editor's command, and open the chat again")
    try:
        name, *options = [chosen] if shutil.which(chosen) else shlex.split(chosen, posix=os.name == "posix")
    except ValueError:
        name, options = chosen, []
    if not (program := shutil.which(name.strip('"'))):
        raise ChatbotError(f"the editor {chosen} was not found; set EDITOR to its command")
    kind = Path(program).stem.lower()
    if kind in _TAKE_GOTO | _TAKE_FILE_AND_LINE:
        return [program, *options, *(["--goto"] if kind in _TAKE_GOTO else []), f"{path}:{line}"]
    return [program, *options, *([] if kind in _TAKE_NO_LINE else [f"+{line}"]), str(path)]
