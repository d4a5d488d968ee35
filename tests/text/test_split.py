import pytest

from memconsole.text.split import Claim, facts, split, states


def test_claims_carry_their_heading_list_parent_and_subject():
    text = "# Ops\nDr. Ruiz runs `a.b()` daily. She is on call.\n\n- **Backups**:\n  - Kept for a week"
    assert split(text) == (
        Claim("Dr. Ruiz runs `a.b()` daily.", "Ops"),
        Claim("She is on call.", "Ops › Dr. Ruiz"),
        Claim("Backups:", "Ops"),
        Claim("Kept for a week", "Ops › Backups"),
    )


def test_a_dot_in_a_command_or_a_name_ends_no_sentence():
    assert len(split("Run ls -l . Before that, build ASP.NET and `a. B` too.")) == 1


def test_a_title_is_no_fact_to_be_kept():
    assert [claim.text for claim in facts("Known issues:\n- The lift is slow")] == ["The lift is slow"]


@pytest.mark.parametrize("text", ["Tags are signed.\n## {}", "# {}\nTags are signed.", "## {}"])
def test_a_heading_that_states_something_is_a_claim(text):
    assert "Never reboot on Sundays" in [claim.text for claim in split(text.format("Never reboot on Sundays"))]


@pytest.mark.parametrize("heading", ["of workers must be 4", "Billing runs on Postgres", "Use tabs in Makefiles"])
def test_a_sentence_states_something(heading):
    assert states(heading)


@pytest.mark.parametrize("heading", ["Memory Index", "How to deploy", "Key Classes and Their APIs", "Open questions"])
def test_a_title_states_nothing(heading):
    assert not states(heading)


def test_a_heading_of_the_same_depth_is_beside_the_first_and_not_under_it():
    claims = split("## Mina\nNo dairy.\n\n### Work\nRemote.\n\n## Teo\nRows.")
    assert [claim.context for claim in claims] == ["Mina", "Mina › Work", "Teo"]


def test_a_short_sentence_stands_under_its_paragraphs_title_and_a_sublist_under_its_item():
    text = "**Kiln 2** fires stoneware. Runs on gas. Owner: Ana.\n- Serviced in May\n\nPrices rose.\n\n- Clay is dear"
    assert {claim.text: claim.context for claim in split(text)} == {
        "Kiln 2 fires stoneware.": "",
        "Runs on gas.": "Kiln 2",
        "Owner: Ana.": "",
        "Serviced in May": "Kiln 2 fires stoneware",
        "Prices rose.": "",
        "Clay is dear": "",
    }


def test_a_number_before_a_title_is_no_sentence():
    assert [claim.text for claim in split("**2. Glazing** is done")] == ["2. Glazing is done"]
