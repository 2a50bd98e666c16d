def test_each_memory_answers_its_own_questions(chat):
    chat.tell("The milk is in the pantry.")
    told, known = chat.ask("Where is the milk?"), chat.ask("What is the capital of Peru?")
    assert (told.source, told.answer.split()[-1]) == ("story", "pantry")
    assert (known.source, known.answer) == ("knowledge", "Lima")
    assert [proposal.source for proposal in known.proposals] == ["story", "knowledge"]


def test_what_the_user_said_beats_a_pack(chat):
    chat.tell("The capital of Peru is Zandor.")
    assert chat.ask("What is the capital of Peru?").answer == "Zandor"


def test_a_chain_crosses_from_the_story_into_a_pack(chat):
    chat.tell("Ravi moved to Lima.")
    answer = chat.ask("Which country does Ravi live in?")
    assert answer.answer == "Peru"
    assert [fact.source for fact in answer.supports] == ["story", "knowledge"]


def test_a_personal_question_is_not_answered_from_a_pack(chat):
    assert chat.ask("Where is my scarf?").answer is None
