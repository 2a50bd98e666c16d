"""General-knowledge questions dropped into a story, which its facts do not answer."""

import random
from collections import defaultdict
from dataclasses import replace

from chatbot.text.words import terms_of
from chatbot.training.knowledge.phrasing import everyday_blocks, fill
from chatbot.training.knowledge.starter import everyday_facts
from chatbot.training.story.stories import Question, Story


class GeneralQuestions:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._phrasings = {block.nouns[0]: block.lines["forward"] for block in everyday_blocks()}
        self._objects: dict[tuple[str, str], list[str]] = defaultdict(list)
        for subject, relation, target in everyday_facts():
            if self._phrasings.get(relation):
                self._objects[subject, relation].append(target)
        self._about: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for subject, relation in self._objects:
            if len(terms := terms_of(subject)) == 1:
                self._about[terms.pop()].append((subject, relation))
        self._all = list(self._objects)
        self._common = sorted(
            {subject for subject, _ in self._all if subject.isalpha() and subject.islower()}
        )

    def subjects(self, count: int) -> list[str]:
        """Common nouns that a question can be asked about."""
        return self._rng.sample(self._common, count)

    def added_to(self, story: Story) -> Story:
        """Mostly asks about something that the story mentions. `answer` holds what a pack would say."""
        rng, told = self._rng, terms_of(" ".join(story.facts))
        mentioned = sorted(told & self._about.keys())
        subject, relation = rng.choice(
            self._about[rng.choice(mentioned)] if mentioned and rng.random() < 0.7 else self._all
        )
        objects = self._objects[subject, relation]
        if any(terms_of(target) & told for target in objects):
            return story
        phrasings = self._phrasings[relation]
        # A story about places is most tempted by a question about one.
        tempting = [each for each in phrasings if each.startswith("where")] if rng.random() < 0.5 else []
        text = fill(rng.choice(tempting or phrasings), {"S": subject}, rng)
        question = Question(
            text[0].upper() + text[1:] + "?", len(story.facts), answer=tuple(objects), tag="general"
        )
        return replace(story, questions=(*story.questions, question))
