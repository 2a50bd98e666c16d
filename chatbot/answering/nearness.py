"""Whether a fact that a search found is near at all. The ranker's score only compares it with the others."""

from chatbot.answering.proposal import Support
from chatbot.story.profiles import profile_of

_LEAST_COSINE = 0.35


def is_near(text: str, fact: Support) -> bool:
    wordings = fact.text, " ".join((*fact.context, fact.text))
    return any(profile_of(text).vector @ profile_of(each).vector >= _LEAST_COSINE for each in wordings)
