"""Where the shipped files and the user's files are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
CHECKPOINTS = _SHIPPED / "checkpoints"
SCENARIOS = _SHIPPED / "scenarios"
TRAINING_TEXT = _PACKAGE.parent / "data"  # only in a checkout


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expands ~, but leaves a name such as "~$notes.txt" alone, at which `Path.expanduser` would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def user_home() -> Path:
    """The folder that holds memories and packs."""
    if override := os.environ.get("CHATBOT_HOME"):
        return user_path(override)
    from platformdirs import user_data_path

    return user_data_path("memnn-chatbot", appauthor=False)
