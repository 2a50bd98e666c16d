"""The two looks, and which of them the user chose."""

from contextlib import suppress
from pathlib import Path

from textual.theme import Theme

MUTED, RULE, CHOSEN_ROW = "$text-muted", "$border-blurred", "on $panel"
SOURCE_COLOURS = {"story": "$primary", "knowledge": "$secondary", "built-in": "$accent"}

THEMES = {
    "dark": Theme(
        name="dark",
        primary="#7cc4b8",
        secondary="#b5a6e8",
        accent="#e3b778",
        warning="#e3b778",
        success="#9ac78a",
        error="#ec8f8a",
        foreground="#dcdfe4",
        background="#1a1b1e",
        surface="#232428",
        panel="#303238",
        dark=True,
        variables={"text-muted": "#93979f", "border-blurred": "#3e4148"},
    ),
    "light": Theme(
        name="light",
        primary="#14726a",
        secondary="#6446b4",
        accent="#965a08",
        warning="#965a08",
        success="#37722a",
        error="#b3342c",
        foreground="#262a31",
        background="#fafafa",
        surface="#efefee",
        panel="#e2e2e0",
        dark=False,
        variables={"text-muted": "#666c77", "border-blurred": "#cbcbc8"},
    ),
}


def saved_theme(home: Path) -> str:
    with suppress(OSError, UnicodeError):
        if (name := (home / "theme").read_text(encoding="utf-8").strip()) in THEMES:
            return name
    return "dark"


def save_theme(home: Path, name: str) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "theme").write_text(name, encoding="utf-8")
