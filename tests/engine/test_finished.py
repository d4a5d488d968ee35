from datetime import date

import pytest

from memconsole.engine.propose.finished import is_over

TODAY = date(2026, 3, 9)


@pytest.mark.parametrize(
    "text",
    [
        "# Tasks\n[x] Order the tiles",
        "- [X] Order the tiles\n  - the blue ones\n- [x] Pay for them\n",
        "- ~~The lift is closed.~~",
        "The lift is closed until 8 March 2026.",
        "- Trial licence (expires 2026-02-01)",
    ],
)
def test_what_is_ticked_struck_out_or_past_its_day_is_over(text):
    assert is_over(text, TODAY)


@pytest.mark.parametrize(
    "text",
    [
        "- [x] Order the tiles\n- [ ] Pay for them",
        "- [x] Order the tiles\n  - [ ] and the grout",
        "~~Bo~~ Ana has the key, not ~~Cy~~",
        "The lift is closed until 9 March 2026.",
        "The lift is closed until 2 March.",
        "The lift is closed until 31 February 2026.",
        "We used Jira until 2026-01-05, and now use Linear.",
        "Ana has the key. The lift is closed until 2026-03-01.",
    ],
)
def test_what_may_still_hold_is_not(text):
    assert not is_over(text, TODAY)
