import pytest

from memconsole.text import entities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Restart Kafka AND Redis when the queue IS full.", ["Kafka", "Redis"]),
        ("The key comes FROM the vault, BUT only WITH a ticket.", []),
        ("The build is BROKEN, and it must FAIL loudly.", []),
        ("WARNING: the SAME port serves both.", []),
        ("ROOT CAUSE was a stale lock.", []),
        ("**Menu Changes**: ask Odile.", ["Odile"]),
        ("Terms of Delivery:", []),
        ("Odile Marsh: signs the leases.", ["Odile Marsh"]),
        ('Odile wrote "This looks fine" and (We agreed).', ["Odile"]),
    ],
)
def test_a_word_that_has_its_capitals_from_stress_or_position_is_no_name(text, expected):
    assert list(entities.names(text).values()) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The parcels go to the US.", "US"),
        ("Ask Will about the lease.", "Will"),
        ("Invoices are kept in SAP.", "SAP"),
        ("SAP holds the invoices.", "SAP"),
        ("The shop calls the REST API.", "REST API"),
        ("The grant came from NASA.", "NASA"),
    ],
)
def test_a_name_that_is_spelled_like_an_ordinary_word_is_kept(text, name):
    assert name in entities.names(text).values()
