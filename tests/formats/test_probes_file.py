from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey
from memconsole.core.text import clean
from memconsole.files.formats import probes
from memconsole.files.formats.probes import ProbeFile, ProbeSpec
from memconsole.probes.models import ProbeKind
from memconsole.store.models import Space
from memconsole.text.split import Claim

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")).filter(str.strip)
TEXT = (TEXT | st.sampled_from(["null", "no", "3.10", "a: b", "a\n  b \n\nc", "a\x85b"])).map(
    lambda t: clean(t, "", 999)
)
SPECS = st.builds(
    ProbeSpec,
    questions=st.lists(TEXT, min_size=1, max_size=2, unique=True).map(tuple),
    claims=st.lists(st.builds(Claim, TEXT, st.just("") | TEXT, st.booleans()), min_size=1, max_size=2).map(tuple),
    answer=st.just("") | TEXT,
    fails_if=st.just("") | TEXT,
    kind=st.sampled_from(["fact", ProbeKind.MULTI_HOP]),
    scope=st.sampled_from([ScopeKey(), ScopeKey(user="007", project="x")]),
    as_of=st.sampled_from([None, datetime(2026, 3, 9, 1, 2, 3, 4, tzinfo=UTC)]),
)


@settings(max_examples=15)
@given(st.builds(ProbeFile, st.lists(SPECS, max_size=2).map(tuple), st.sampled_from([5, 9])))
def test_what_is_written_reads_back_equal(suite):
    assert probes.read("p.yaml", probes.write(suite).encode()) == suite


def test_a_handwritten_file_keeps_its_values_as_typed():
    text = (
        "\ufeff# Mine\r\n- Question: Which Python?\r\n  claim: Uses Python 3.10\r\n  answer: 3.10\r\n  fails-if: no\r\n"
    )
    (probe,) = probes.read("p.yaml", text.encode()).probes
    assert (probe, probe.line) == (ProbeSpec(("Which Python?",), (Claim("Uses Python 3.10"),), "3.10", "no"), 2)


def test_kinds_and_defaults_are_the_consoles():
    assert (
        tuple(ProbeKind),
        Space().probe_k,
        Space().probe_budget,
    ) == (probes.KINDS, probes.DEFAULT_K, probes.DEFAULT_BUDGET)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("- question: Who?\n  answer: Ana", ":1: A probe needs a claim"),
        ("- claim: Ana signs.", ":1: A probe needs a question"),
        ("- question: Who?\n  claim: a\n  question: Why?", ":3: question is given twice"),
        ("- question: Who?\n  claim: Owner: Ana", ":2: Not YAML"),
        ("- question: Who?\n  claims:\n  - Owner: Ana", ":3: claim must be text"),
        ("- question: Who?\n  claim: a\n  kind: abstention", "takes no claim"),
        ("- question: Who?\n  claim: a\n  kind: rule", "kind is one of"),
        ("- question: Who?\n  claim: a\n  scope: ana", ":3: scope must have fields"),
        ("version: 2\nprobes: []", "reads version 1"),
        ("k: 0\nprobes: []", "k must be a whole number"),
        ("- &a {question: *a}", "must be text"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, error):
    with pytest.raises(InvalidInput, match=error):
        probes.read("p.yaml", text.encode())
