"""Requests in words: asked about in a terminal, and otherwise printed with the command that does them."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from chatbot.answering import consent
from chatbot.cli.output import fact_lines, in_context, show
from chatbot.memory.names import DEFAULT_MEMORY
from chatbot.results import Request
from chatbot.text.cleaning import one_line

if TYPE_CHECKING:
    from chatbot.chat import Chat

_DONE = {"forget": "Forgot", "clear": "Forgot", "undo": "Took back", "done": "Stored", "wrong": "Stored"}


def settle(chat: Chat, request: Request) -> None:
    facts = [f"  #{fact.id}  {in_context(fact)}" for fact in request.facts]
    if not request.is_offer or not sys.stdin.isatty():
        show([one_line(request.prompt), *facts, *_advice(chat, request)])
        return
    sys.stdout.flush()
    for line in facts:
        click.echo(line, err=True)
    if request.question:
        _correct(chat, request)
        return
    ways = "y/N, or some numbers" if consent.can_narrow(request) else "y/N"
    typed = click.prompt(f"{one_line(request.prompt)} [{ways}]", "", show_default=False, err=True)
    if agreed := consent.agreed(request, typed):
        show(fact_lines(_DONE[request.action], chat.accept(agreed)))
    else:
        show(["Nothing was changed.", _how_to_keep(chat, request)])


def _correct(chat: Chat, request: Request) -> None:
    choices = consent.lettered(request)
    for line in [request.prompt, *(f"  {letter})  {choice}" for letter, choice in choices.items())]:
        click.echo(one_line(line), err=True)
    hint = "A letter, or the answer" if choices else "The answer"
    if typed := click.prompt(f"{hint} (Enter to leave it)", "", show_default=False, err=True).strip():
        show(fact_lines("Stored", chat.accept(request, choices.get(typed.lower(), typed))))
    else:
        show(["Nothing was changed.", *_how_to_edit(chat, request)])


def _command(chat: Chat, *words: str) -> str:
    memory = ["--memory", chat.memory] if chat.memory not in (None, DEFAULT_MEMORY) else []
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["chatbot", *map(str, memory), *map(one_line, words)])


def _how_to_keep(chat: Chat, request: Request) -> str:
    return f"If that was a note: {_command(chat, 'keep', request.text)}"


def _how_to_edit(chat: Chat, request: Request) -> Iterator[str]:
    return (
        f"To reword the fact: {_command(chat, 'edit', str(fact.id), 'TEXT')}" for fact in request.facts[:3]
    )


def _advice(chat: Chat, request: Request) -> Iterator[str]:
    if request.question:
        from chatbot.answering.corrected import correction_text

        yield "Nothing was changed. To give the right answer, run one of:"
        for choice in (*request.choices, "ANSWER"):
            yield f"  {_command(chat, 'keep', correction_text(request.question, choice))}"
        yield from _how_to_edit(chat, request)
        return
    if request.is_offer:
        words = ["forget", *(str(fact.id) for fact in request.facts), "--yes"]
        words = ["undo"] if request.change else ["keep", request.note] if request.note else words
        yield f"Nothing was changed. To do it: {_command(chat, *words)}"
    yield _how_to_keep(chat, request)
