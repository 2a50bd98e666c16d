from chatbot.ui.dialogs import Offer


def texts(chat):
    return [fact.text for fact in chat.facts()]


async def test_forgetting_in_words_shows_the_facts_and_waits_for_a_yes(chat, screen):
    async with screen() as user:
        await user.send("Dana lives in Hull.", "Dana has my drill.", "forget everything about Dana")
        assert "Forget 2 facts for good?" in user.text and "#2 Dana has my drill." in user.text
        await user.type("yesterday it rained")  # typed without looking
        await user.press("enter")
        assert (chat.count(), user.draft) == (2, "yesterday it rained")
        await user.press("ctrl+c")
        await user.send("forget everything about Dana", "2")
        assert texts(chat) == ["Dana lives in Hull."]
        await user.send("forget where Dana lives", "yes")
        assert "Forgot 1 fact." in user.text and "Dana" not in user.text
        assert (chat.count(), chat.input_history()) == (0, [])


async def test_scratch_that_and_keeping_a_request_as_a_note(chat, screen):
    async with screen() as user:
        await user.send("The sofa is red.", "scratch that", "y")
        assert texts(chat) == []
        await user.send("/redo", "delete the note about the sofa", "keep")
        assert texts(chat) == ["The sofa is red.", "delete the note about the sofa"]
        await user.send("forget my blood type")
        assert "no fact about" in user.text and not isinstance(user.app.screen, Offer)


async def test_thats_wrong_offers_the_runner_up_and_the_support(chat, screen):
    async with screen() as user:
        await user.send(
            "The gate code is 4417.", "The code for the side gate is 9020.", "What is the gate code?"
        )
        (other,) = {"4417", "9020"} - {chat.why().answer}
        await user.send("that's wrong")
        assert f"a)  {other}" in user.text
        await user.send("a", "What is the gate code?")
        assert chat.why().answer == other
        await user.send("that's wrong", "edit")
        assert "Edit #3" in user.text


async def test_help_reminders_repeats_and_doubtful_lines(screen):
    async with screen() as user:
        await user.send("how do I delete a note?", "remind me to call the vet tomorrow")
        assert "/forget" in user.text and "agenda" in user.text
        await user.send("name labels ordered")
        assert "I don't know" not in user.text
        await user.send("The sofa is red.", "The sofa is red.")
        assert "#4 repeats #3" in user.text


async def test_the_browser_finds_by_meaning(chat, screen):
    chat.remember("The sofa is red. Dana lives in Hull. The rent is due on Friday.")
    async with screen() as user:
        await user.send("/find couch")
        assert "The sofa is red." in user.selected and "Hull" not in user.text
