"""The probes file: YAML that people write, `memconsole check` runs, and the console exports and imports."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_count, check_time
from memconsole.core.text import check_storable, clean
from memconsole.core.vocabulary import ProbeKind
from memconsole.files.formats import handwritten
from memconsole.files.formats.dates import read_time
from memconsole.files.formats.handwritten import Node
from memconsole.files.formats.records import SCOPE_PARTS, TRUTH
from memconsole.text.split import Claim, plain

VERSION = 1
KINDS = tuple(kind.value for kind in ProbeKind)
MOST_PROBES = 50_000
# How many memories and tokens a probe may retrieve: the defaults and the bounds of a space's own settings.
DEFAULT_K, K_RANGE = 5, range(1, 51)
DEFAULT_BUDGET, BUDGET_RANGE = 2_000, range(50, 100_001)

_FIELDS = ("question", "questions", "claim", "claims", "context", "answer", "fails_if", "kind", "scope", "as_of")


@dataclass(frozen=True)
class ProbeSpec:
    questions: tuple[str, ...]  # wordings of one question; each must pass
    claims: tuple[Claim, ...] = ()  # each must be recoverable
    answer: str = ""
    fails_if: str = ""
    kind: str = "fact"
    scope: ScopeKey = field(default_factory=ScopeKey)
    as_of: datetime | None = None  # for a question about the past
    line: int = field(default=0, compare=False)

    @property
    def question(self) -> str:
        return self.questions[0]

    @property
    def expected(self) -> list[Claim]:
        """Its claims as a memory's are read, with no Markdown."""
        return [Claim(one.text if one.is_code else plain(one.text), one.context, one.is_code) for one in self.claims]


@dataclass(frozen=True)
class ProbeFile:
    probes: tuple[ProbeSpec, ...]
    k: int = DEFAULT_K
    budget: int = DEFAULT_BUDGET


def read(name: str, content: bytes) -> ProbeFile:
    """All of the file or an error with its line, since a suite that lacks a probe would pass for a whole one."""
    root = handwritten.load(name, content)
    top = root.fields("The file", ("version", "k", "budget", "probes")) if root.is_mapping else {"probes": root}
    if "version" in top and top["version"].text("version") not in ("", str(VERSION)):
        raise top["version"].error(f"This memconsole reads version {VERSION} of the probes file. Upgrade it.")
    items = top["probes"].items()
    if len(items) > MOST_PROBES:
        raise root.error(f"The file has {len(items):,} probes, and the limit is {MOST_PROBES:,}.")
    return ProbeFile(
        tuple(map(_probe, items)),
        _number(top.get("k"), "k", DEFAULT_K, K_RANGE),
        _number(top.get("budget"), "budget", DEFAULT_BUDGET, BUDGET_RANGE),
    )


def _number(node: Node | None, name: str, default: int, allowed: range) -> int:
    text = node.text(name) if node else ""
    if node and text and not (text.isdecimal() and len(text) < 10 and int(text) in allowed):
        raise node.error(f"{name} must be a whole number from {allowed[0]:,} to {allowed[-1]:,}.")
    return int(text) if text else default


def _probe(node: Node) -> ProbeSpec:
    given = node.fields("A probe", _FIELDS)
    texts = {name: given[name].text(name).strip() for name in ("context", "answer", "fails_if", "kind", "as_of")}
    questions = [item.text("question") for name in ("question", "questions") for item in given[name].items()]
    claims = [_claim(item, texts["context"]) for name in ("claim", "claims") for item in given[name].items()]
    scope = {part: value.text(part) for part, value in given["scope"].fields("scope", SCOPE_PARTS).items()}
    try:
        check_count(questions, "The list of wordings", limits.PARTS_PER_PROBE)
        check_count(claims, "The list of claims", limits.PARTS_PER_PROBE)
        probe = ProbeSpec(
            questions=tuple(dict.fromkeys(clean(text, "A question", limits.QUERY_CHARS) for text in questions)),
            claims=tuple(claims),
            answer=check_storable(texts["answer"], "answer", limits.QUERY_CHARS),
            fails_if=check_storable(texts["fails_if"], "fails_if", limits.QUERY_CHARS),
            kind=texts["kind"].casefold().replace("behavior", "behaviour") or "fact",
            scope=ScopeKey(**scope),
            as_of=check_time(read_time(texts["as_of"], "as_of"), "as_of") if texts["as_of"] else None,
            line=node.line,
        )
    except InvalidInput as error:
        raise node.error(error) from None
    if fault := _fault(probe):
        raise node.error(fault)
    return probe


def _claim(node: Node, context: str) -> Claim:
    # An unquoted "Owner: Ana" is a mapping too, and is told from a claim with fields by its lack of `text`.
    given = node.fields("A claim", ("text", "context", "is_code")) if node.has("text") else {"text": node}
    texts = {name: value.text("claim" if name == "text" else name) for name, value in given.items()}
    is_code = TRUTH.get(texts.get("is_code", "").casefold() or "false")
    try:
        if is_code is None:
            raise InvalidInput("is_code must be true or false.")
        text = clean(texts["text"], "A claim", limits.TEXT_CHARS)
        context = check_storable(texts.get("context") or context, "context", limits.TEXT_CHARS)
    except InvalidInput as error:
        raise node.error(error) from None
    return Claim(text, context, is_code)


def _fault(probe: ProbeSpec) -> str:
    if probe.kind not in KINDS:
        return f"kind is one of {', '.join(KINDS)}."
    if not probe.questions:
        return "A probe needs a question."
    if probe.kind == "abstention":
        return "An abstention passes only if recall returns nothing, so it takes no claim." if probe.claims else ""
    return "" if probe.claims or probe.fails_if else "A probe needs a claim that recall must return, or a fails_if."


def write(suite: ProbeFile) -> str:
    """The shortest form that reads back equal."""
    settings = {"k": (suite.k, DEFAULT_K), "budget": (suite.budget, DEFAULT_BUDGET)}
    changed = {name: value for name, (value, default) in settings.items() if value != default}
    return handwritten.dump({"version": VERSION, **changed, "probes": list(map(_written, suite.probes))})


def _written(probe: ProbeSpec) -> dict[str, Any]:
    contexts = {claim.context for claim in probe.claims}
    shared = contexts.pop() if len(contexts) == 1 else ""
    claims = [_written_claim(claim, shared) for claim in probe.claims]
    fields = {
        **({"question": probe.questions[0]} if len(probe.questions) == 1 else {"questions": list(probe.questions)}),
        **({"claim": claims[0]} if len(claims) == 1 else {"claims": claims}),
        "context": shared,
        "answer": probe.answer,
        "fails_if": probe.fails_if,
        "kind": "" if probe.kind == "fact" else str(probe.kind),
        "scope": probe.scope.named(),
        "as_of": probe.as_of and probe.as_of.isoformat(),
    }
    return {name: value for name, value in fields.items() if value}


def _written_claim(claim: Claim, shared_context: str) -> str | dict[str, Any]:
    extras = {"context": "" if shared_context else claim.context, "is_code": claim.is_code}
    given = {name: value for name, value in extras.items() if value}
    return {"text": claim.text, **given} if given else claim.text
