"""Text that the English judge cannot read."""

import json
from pathlib import Path

import pytest

from memconsole.core.errors import ModelUnavailable
from memconsole.engine.languages import Language, language_of
from memconsole.files.judge import LocalJudge
from memconsole.text.split import facts
from tests.engine.following import sort_out, supports

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/languages.jsonl").read_text().splitlines()]
GERMAN = ("Die Besprechung findet immer am Montag statt.", "Die Besprechung findet immer am Donnerstag statt.")
FINNISH = ("Kokous pidetään aina maanantaina aamulla.", "Kokous pidetään aina torstaina aamulla.")


class EnglishOnly(LocalJudge):
    def read(self, pairs, *, foreign=False):
        if foreign:
            raise ModelUnavailable("No network.")
        return super().read(pairs)


def passes(case, judge):
    sides = ((case["before"], case["after"]), (case["after"], case["before"]))
    return all(one.kept for (text,), (other,) in sides for one in supports(text, other, judge))


def test_rewordings_pass_and_damage_does_not(judge):
    passed = [case for case in CASES if passes(case, judge)]
    assert [case["id"] for case in passed if not case["faithful"]] == []
    assert len(passed) >= 0.7 * sum(case["faithful"] for case in CASES)


def test_an_update_lands_or_is_put_to_a_person(judge):
    for case in (case for case in CASES if case["update"]):
        updated, others = sort_out(case["before"][0], case["after"][0], judge)
        assert updated or others[0].unsure, case["id"]
    assert sort_out(GERMAN[0], GERMAN[1], judge) == (facts(GERMAN[0]), [])


def test_a_fact_about_something_else_is_no_update(judge):
    assert sort_out("Belege werden 90 Tage aufbewahrt.", "Fotos werden 14 Tage aufbewahrt.", judge)[0] == []


@pytest.mark.models
@pytest.mark.parametrize("texts", [GERMAN, FINNISH])
def test_what_no_model_reads_is_unsure_and_never_an_update(texts):
    updated, (support,) = sort_out(texts[0], texts[1], EnglishOnly())
    assert (updated, support.kept, support.unsure) == ([], False, True)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Prefer CLI auth over env vars.", Language.ENGLISH),
        ("CLI: results → stdout; errors → stderr.", Language.ENGLISH),
        (GERMAN[0], Language.FOREIGN),
        ("La production est en pause depuis lundi.", Language.FOREIGN),
        ("金曜日にはデプロイしない。", Language.FOREIGN),
        (FINNISH[0], Language.UNREAD),
    ],
)
def test_jargon_is_no_other_language(text, language):
    assert language_of(text) == language
