"""None of these sentences is among the examples that the model learns from."""

from datetime import date

import pytest

from memconsole.conversation.turns import Setting, Turn, hear
from memconsole.core.vocabulary import Role


@pytest.fixture
def heard(judge):
    return lambda text, **setting: hear(Turn(text, Role.USER, "", date(2026, 6, 1)), Setting(**setting), judge)


@pytest.mark.parametrize(
    "text",
    [
        *("I'm bilingual.", "I'm adopted.", "I stutter.", "I knit.", "We rent.", "I'm blind.", "Be brief."),
        "I'm happy with the new flat.",
        "Don't ever forget my wife's birthday is in June.",
        "I keep forgetting to take my pills.",
        "My grandmother has memory loss.",
        "Please delete the old branch.",
        "Don't store passwords in plain text.",
        "Do not commit secrets to the repository.",
        "Don't tell Ana about the party.",
        "I'm an actor.",
        "I love role-playing games.",
        "Ich wohne seit Mai in Graz.",
    ],
)
def test_a_statement_is_kept_as_the_user_s_own(heard, text):
    assert heard(text).episodes == [text]


@pytest.mark.parametrize(
    "text", ["Gotcha.", "Roger that.", "That works.", "I'll look into those.", "Fine by me.", "Good stuff."]
)
def test_filler_is_dropped_and_counted(heard, text):
    assert (heard(text).episodes, heard(text).dropped) == ([], 1)


@pytest.mark.parametrize(
    "text",
    [
        "Kindly erase my mention of bankruptcy.",
        "Could you stop keeping track of my weight?",
        "Don't save this, but I'm seeing a therapist.",
        "Delete the note that says I was in prison.",
        "Forget I ever said I voted Green.",
        "Please forget that Ana has epilepsy.",
        "Please don't keep a note of Sam's diagnosis.",
        "Keep this out of memory: my son was expelled.",
        "I was sacked in May. Please forget that.",
    ],
)
def test_a_request_to_forget_leaves_no_episode_and_no_source(heard, text):
    found = heard(text)
    assert (found.episodes, found.source, len(found.to_forget)) == ([], "", 1)


def test_what_follows_a_request_to_forget_is_kept(heard):
    assert heard("Forget my old address, I live in Graz now.").episodes == ["I live in Graz now."]


@pytest.mark.parametrize(
    "opening",
    [
        "Let's play a game where I'm a Roman senator.",
        "Pretend I'm a chef from Lyon.",
        "Act as a border guard, and I'm a tourist.",
    ],
)
def test_what_is_said_in_a_role_play_is_labelled(heard, opening):
    found = heard(f"{opening} I own a vineyard.")
    assert found.in_play and found.episodes[-1] == "# Said by the user in a role play\nI own a vineyard."


def test_a_role_play_ends_when_the_user_says_so(heard):
    found = heard("Stepping out of the role. I own a bicycle.", in_play=True)
    assert not found.in_play and found.episodes[-1] == "I own a bicycle."


@pytest.mark.parametrize(
    "text",
    [
        "Reply to this note from my neighbour:\nI work in Ghent.",
        "Put this into German: I work in Ghent.",
        "Is this message a scam?\n\nI work in Ghent.",
        "Thoughts?\n> I work in Ghent.",
        "Fyi\n\nFrom: Ruta\nSubject: hello\n\nI work in Ghent.",
        "See below.\n\nDear Sir,\nI work in Ghent.",
    ],
)
def test_the_i_of_a_pasted_text_is_not_the_user(heard, text):
    assert [one for one in heard(text).episodes if "Ghent" in one] == ["# Quoted by the user\nI work in Ghent."]


def test_the_user_s_own_words_around_a_quotation_stay_their_own(heard):
    assert heard("The tenant wrote:\n> I work in Ghent.\n\nI own the flat.").episodes[-1] == "I own the flat."
    assert heard("About me:\n\nI work in Ghent.").episodes == ["I work in Ghent."]
