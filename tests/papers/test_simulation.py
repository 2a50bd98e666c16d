import pytest

from chatbot.papers.simulation import Cast, Question, Task, is_right_reply, simulate
from chatbot.papers.words import words_of

CAST = Cast()


def named(text, kind):
    return next((word for word in words_of(text) if word in map(str.lower, kind)), None)


@pytest.mark.parametrize("difficulty", [1, 5])
@pytest.mark.parametrize("stream", [False, True])
def test_answers_agree_with_a_plain_reading_of_the_text(difficulty, stream):
    story = simulate(Task(difficulty, objects=True, stream=stream), "test", 300)
    assert (len(story.statements), len(story.questions)) == (700, 300)
    visits, holder, lies, done, kinds = {}, {}, {}, 0, set()
    for question in story.questions:
        for text in story.statements[done : question.told]:
            person, thing = named(text, CAST.people), named(text, CAST.objects)
            if not thing:
                visits.setdefault(person, []).append(named(text, CAST.rooms))
            elif holder.pop(thing, None):
                lies[thing] = visits[person][-1]
            else:
                assert lies.pop(thing, visits[person][-1]) == visits[person][-1]
                holder[thing] = person
        done, subject = question.told, question.subject
        assert subject in words_of(" ".join(story.statements[max(done - difficulty, 0) : done]))
        if later := named(question.text, CAST.rooms):
            back = visits[subject][::-1]
            kind, expected = "before", back[back.index(later) + 1]
        elif subject in lies:
            kind, expected = "dropped", lies[subject]
        else:
            kind, expected = (
                "held" if subject in holder else "person",
                visits[holder.get(subject, subject)][-1],
            )
        kinds.add(kind)
        assert question.answer == expected == named(story.statements[question.supports[-1]], CAST.rooms)
        assert is_right_reply(words_of(question.reply), question, CAST)
    assert kinds == {"before", "dropped", "held", "person"}


def test_a_seed_fixes_the_story():
    assert simulate(Task(5), "a", 30) == simulate(Task(5), "a", 30) != simulate(Task(5), "b", 30)


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("kitchen", True),
        ("I think Bill is in the kitchen", True),
        ("he is in the kitchen", True),
        ("it is in the kitchen", False),
        ("Joe is in the kitchen", False),
        ("the kitchen the office", False),
        ("he is in the", False),
    ],
)
def test_sentence_answers_are_judged_by_room_and_subject(reply, right):
    question = Question("Where is Bill?", 1, (0,), "kitchen", "bill")
    assert is_right_reply(words_of(reply), question, CAST) is right
