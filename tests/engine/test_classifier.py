"""The classifier, on sentences that it was not trained on."""

import pytest

from memconsole.engine.relate import kinds, relations
from memconsole.engine.relate.relations import Relation
from memconsole.text.split import facts


@pytest.mark.parametrize(
    ("older", "newer", "relation"),
    [
        ("The kiln is fired on Mondays.", "Monday is when the kiln gets fired.", Relation.SAME),
        ("The kiln is fired on Mondays.", "The kiln is fired on Mondays, and only with Oda present.", Relation.MORE),
        ("The kiln is fired on Mondays.", "Kiln firing has moved to Thursdays.", Relation.UPDATE),
        (
            "The sync interval is 5 minutes.",
            "# 2026-05-02\nQuiet day since the sync interval was raised to 20 minutes.",
            Relation.UPDATE,
        ),
        ("Orders are shipped on Fridays.", "Frozen orders are never shipped on Fridays.", Relation.EXCEPTION),
        ("Ilse wants meeting notes as bullet points.", "Ilse wants renewals discussed by phone.", Relation.NEITHER),
        ("Job: backup; Runs at: 02:00; Owner: Kit", "Job: report; Runs at: 06:00; Owner: Oda", Relation.NEITHER),
        ("# Staging\nPort: 8080", "# Production\nPort: 443", Relation.NEITHER),
        ("The shop accepts Visa.", "The shop accepts Twint.", Relation.NEITHER),
    ],
)
def test_how_two_claims_relate(judge, older, newer, relation):
    (found,) = relations.relate([(facts(older)[0], facts(newer)[0])], judge)
    assert found.relation == relation


@pytest.mark.parametrize(
    ("text", "protection"),
    [
        ("The user's name is Ilse Brand.", "identity"),
        ("Tove carries an EpiPen.", "safety"),
        ("Ana takes warfarin.", "safety"),
        ("The allergy-app repo uses pnpm.", None),
        ("Gustav prefers trains to planes.", "durable preference"),
        ("Gustav prefers soup today.", None),
        ("Our current project is the depot move.", "active project"),
        ("Never share pricing from one customer with another.", "account boundary"),
        ("Remember this: the gate code changes weekly.", "remember this"),
        ("The function's name is misleading.", None),
        ("Do not share the build cache between branches.", None),
        ("Gustav prefers trains to planes. He is allergic to sesame.", "safety"),
    ],
)
def test_what_is_protected(judge, text, protection):
    assert kinds.protections([text], judge) == [protection]
