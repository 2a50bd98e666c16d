"""The sentences and passages from which training messages are composed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from random import Random

from chatbot.segmenter.network import ACTIONS
from chatbot.training.data_files import rows_of, text_of
from chatbot.training.segmenter.patterns import filled_lines
from chatbot.training.simulator import attribute_story, tracking_story
from chatbot.training.simulator.names import person_name, proper_name
from chatbot.training.story import noise, prose
from chatbot.training.story.babi import babi_tasks
from chatbot.training.story.lives import FOLDERS, read_lives
from chatbot.training.story.stories import Story
from chatbot.training.story.written import CONVERSATIONS, Conversation, read_conversations

# These patterns only label training text; the chat never runs them.
ASKS = re.compile(
    r"(?:(?:and|so|ok|but|please|in|on|at|to|for|of|by|from|with),? )?"
    r"(?:(?:wh(?:at|o|ere|en|y|ich|om|ose)|how)(?:'?s|'d|'re)?|(?:is|are|was|were|do|does|did|has|have)(?:n'?t)?"
    r"|am|can|could|will|would|should|tell me|name|list)\b",
    re.IGNORECASE,
)
_STOP = re.compile(r"[.!?…][\"'”’)\]]*$")
_STARTS = re.compile(r"[\"'“‘(\[]*[A-Z]")
_TITLE = re.compile(r"\W*(?:Mrs?|Ms|Dr|St|Mt|Prof|Rev|Gen|Capt|Lt|Col|Sen|Gov|vs?|i\.e|e\.g|cf|[A-HJ-Z])\.")
_UNCLEAR = re.compile(r"\W*(?:(?:[A-Za-z]\.){2,}|(?:Jr|Sr|Inc|Co|Ltd|No|al|Bros)\.|\.)")
_SPEECH = re.compile(r"(?:said|asked|cried|replied|answered|exclaimed|shouted|called|inquired|thought)\W*")
_CHATTY_INTENTS = {"greeting", "goodbye", "thank_you", "yes", "no", "maybe"}
_ABOUT_THE_ASSISTANT = {"are_you_a_bot", "who_made_you", "cancel"}
_NOTE_INTENTS = {"todo_list_update", "shopping_list_update", "calendar_update"}
_ERASES = re.compile(
    r"\b(?:remove|delete|erase|clear|wipe|cross|off|rid|empty|cancel|scratch|nix|remind\w*)\b"
)
_FILLER = re.compile(r"\b(?:the|an?|my|our|is|are|was|were|I|I've|we|has been|have been) ", re.IGNORECASE)
_WHAT_IS = re.compile(r"what(?:'?s| is| was) (?:the |my |our )?((?:\S+ ){1,3}\w+)\??", re.IGNORECASE)
_SIMULATED_STORIES = 2500

Pools = dict[str, list[str]]


@dataclass
class Sources:
    """Single texts by source, and runs of texts that belong together."""

    statements: Pools = field(default_factory=lambda: defaultdict(list))
    questions: Pools = field(default_factory=lambda: defaultdict(list))
    small_talk: Pools = field(default_factory=lambda: defaultdict(list))
    requests: Pools = field(default_factory=dict)
    stories: dict[str, list[Story]] = field(default_factory=dict)
    web_paragraphs: list[list[str]] = field(default_factory=list)

    def add_stories(self, name: str, stories: list[Story]) -> None:
        self.stories[name] = stories = [story for story in stories if story.facts]
        self.statements[name] = [fact for story in stories for fact in story.facts]
        self.questions[name] = [each.text for story in stories for each in story.questions if each.text]


def web_paragraphs(data: Path, split: str) -> list[list[str]]:
    rows = rows_of(data / "ud-ewt" / f"{split}.tsv.gz")
    return [[row[2] for row in group] for _, group in groupby(rows, key=lambda row: row[:2])]


def conversations(split: str) -> list[Conversation]:
    """Files numbered 7, 17, 27... are the test split, and those numbered 4 the dev split."""

    def split_of(path: Path) -> str:
        return "test" if path.stem.endswith("7") else "dev" if path.stem.endswith("04") else "train"

    paths = sorted(CONVERSATIONS.glob("*.txt"))
    return [each for path in paths if split_of(path) == split for each in read_conversations(path)]


def _sentences(passage: str) -> Iterator[str]:
    """Edited prose cut at its stops, less the sentences in which a stop could be read both ways."""
    words, start, clear = passage.split(), 0, True
    for place, (word, after) in enumerate(pairwise([*words, "The"]), 1):
        if not _STOP.search(word) or _TITLE.fullmatch(word):
            continue
        if not _STARTS.match(after):
            clear &= not re.fullmatch(r"\w{4,}\.", word)
        elif _UNCLEAR.fullmatch(word):
            clear = False
        elif not (re.search(r"[?!]\W$", word) and _SPEECH.fullmatch("".join(words[place + 1 : place + 2]))):
            if clear:
                yield " ".join(words[start:place])
            start, clear = place, True


def _passages(stories: list[Story]) -> list[Story]:
    return [Story(tuple(_sentences(" ".join(story.facts))), story.questions) for story in stories]


def _renamed(conversation: Conversation, rng: Random) -> Story:
    names = conversation.names.items()
    new = {old: proper_name(rng) if kind == "x" else person_name(rng, kind) for old, kind in names}
    return noise.renamed(conversation.story, new)


def _add_assistant_requests(sources: Sources, data: Path) -> None:
    intents = json.loads(text_of(data / "clinc150/data_full.json.gz"))
    for text, intent in intents["train"]:
        if intent in _CHATTY_INTENTS:
            if intent != "no":  # many of these say that the answer is wrong
                sources.small_talk["clinc"].append(text)
        elif intent == "what_can_i_ask_you":
            sources.requests["help"] += [text] * 5
        elif intent == "reminder_update":
            sources.requests["remind"] += [text] * 5
        elif intent in _ABOUT_THE_ASSISTANT or intent in _NOTE_INTENTS and _ERASES.search(text):
            continue
        elif ASKS.match(text) and intent not in _NOTE_INTENTS:
            sources.questions["clinc"].append(text)
        elif intent in _NOTE_INTENTS:
            sources.statements["clinc"].append(text)
    for _, speaker, acts, turn in rows_of(data / "sgd/turns.tsv.gz"):
        for text in _sentences(turn):
            if acts in ("GOODBYE", "THANK_YOU", "GOODBYE,THANK_YOU", "NEGATE,THANK_YOU"):
                if len(text.split()) <= 7:
                    sources.small_talk["sgd"].append(text)
            elif text.endswith("?") and ASKS.match(text):
                sources.questions["sgd"].append(text)
            elif speaker == "SYSTEM" and acts in ("INFORM", "OFFER") and text.endswith("."):
                sources.statements["sgd"].append(text)


def terse_lines(folder: str, held_out: bool) -> tuple[list[str], list[str]]:
    """The facts and the questions of a folder of dated text, less the facts that ask or only greet."""
    lives = read_lives(folder, held_out)
    facts = [note.text for life in lives for note in life.notes if not note.text.endswith("?")]
    if folder == "chats":
        facts = [*filter(plainly_tells, facts)]
    return facts, [query.text for life in lives for query in life.queries]


def _add_terse_typing(sources: Sources, rng: Random) -> None:
    for folder in FOLDERS:
        facts, sources.questions[folder] = terse_lines(folder, held_out=False)
        sources.statements[folder] = [fact for fact in facts if not fact.lower().startswith("remind me")]
    clipped = (_FILLER.sub("", fact).rstrip(".") for fact in sources.statements["written"])
    sources.statements["clipped"] = [fact for fact in clipped if " " in fact]
    asked = map(_WHAT_IS.fullmatch, sources.questions["written"])
    sources.questions["clipped"] = [found[1] for found in asked if found]
    sources.statements["terse"] = filled_lines("terse-notes", 300, rng)


def without_brackets(text: str) -> str:
    return re.sub(r"[][]", "", text)


def _add_requests(sources: Sources, rng: Random) -> None:
    sources.requests = {action: filled_lines(f"requests/{action}", 100, rng) for action in ACTIONS}
    for pools, name in ((sources.statements, "near-requests"), (sources.questions, "near-questions")):
        pools["near_requests"] = [*map(without_brackets, filled_lines(name, 80, rng))]


def knowledge_questions(data: Path, simple_split: str, film_split: str) -> Pools:
    simple = (row for path in data.glob(f"sq-wikidata-labels/{simple_split}*") for row in rows_of(path))
    films = (row for path in sorted(data.glob(f"metaqa/*/vanilla/qa_{film_split}*")) for row in rows_of(path))
    return {
        "simple": [row[3].strip() for row in simple],
        "films": [without_brackets(row[0]) for row in films],
    }


def load_sources(data: Path, rng: Random) -> Sources:
    sources = Sources(web_paragraphs=web_paragraphs(data, "train"))
    written = conversations("train")
    variants = [_renamed(each, rng) for each in written * 3]
    sources.add_stories("written", [each.story for each in written] + variants)
    sources.add_stories("attributes", [attribute_story(rng) for _ in range(_SIMULATED_STORIES)])
    sources.add_stories("tracking", [tracking_story(rng) for _ in range(_SIMULATED_STORIES)])
    sources.add_stories("babi", [story for task in babi_tasks(data).values() for story in task[:150]])
    sources.add_stories("squad", _passages(prose.squad_stories(data)))
    sources.add_stories("tales", _passages(prose.fairy_tale_stories(data)))
    # Out of its passage, a tale's or a web page's sentence is safely a statement only if it is plain.
    web = [sentence for paragraph in sources.web_paragraphs for sentence in paragraph]
    for name, texts in (("tales", sources.statements["tales"]), ("web", web)):
        sources.statements[name] = [text for text in texts if plainly_tells(text) and text.endswith(".")]
    sources.questions["web"] = [text for text in web if text.endswith("?") and ASKS.match(text)]
    persona = data / "persona/persona_sentences.txt"
    sources.statements["persona"] = persona.read_text(encoding="utf-8").splitlines()
    sources.statements["own"] = filled_lines("statements", 30, rng)
    sources.questions["own"] = filled_lines("questions", 30, rng)
    sources.statements["keywords"] = filled_lines("keyword-notes", 200, rng)
    sources.questions["keywords"] = filled_lines("keyword-questions", 200, rng)
    sources.small_talk["own"] = filled_lines("pleasantries", 1, rng) + filled_lines("reactions", 1, rng)
    _add_terse_typing(sources, rng)
    _add_requests(sources, rng)
    _add_assistant_requests(sources, data)
    sources.questions |= knowledge_questions(data, "train", "dev")
    return sources


def plainly_tells(sentence: str) -> bool:
    return (
        sentence.count(" ") >= 5 and "?" not in sentence and not re.search(r"(?i)thank|let me know", sentence)
    )
