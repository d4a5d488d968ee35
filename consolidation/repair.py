"""Mending a rewrite that failed the gate. It sees the texts and the claims at fault, and never a probe's question."""

import re
from dataclasses import replace

from consolidation.plans import ProposalReport, Step
from consolidation.proposers import rewrites
from memconsole.core.operations import Op, Operation
from memconsole.core.text import split_heading, text_digest, with_heading
from memconsole.store.llm import Llm
from memconsole.text.split import split

ROUNDS = 2

RESTORED = "restored detail from the source"
WEAKENED = "weakened what went beyond the source"
SPLIT = "split it into one memory a claim"


def reword(operations: list[Operation], report: ProposalReport, llm: Llm) -> tuple[list[Operation], list[str]] | None:
    """Has an LLM repair the proposal, where `mend` does so by code."""
    if report.faults or report.texts_hold:
        return None
    mended = []
    for operation, step in zip(operations, report.steps, strict=True):
        lost, unsupported = ([f.claim for f in side if not f.kept] for side in (step.coverage, step.grounding))
        if operation.op == Op.REWRITE and operation.texts and (lost or unsupported):
            originals = [old.text for old in step.before]
            if not (texts := rewrites.mended(llm, originals, operation.texts, lost, unsupported)):
                return None
            operation = replace(operation, texts=texts, judge=llm.name)
        mended.append(operation)
    return None if mended == operations or _changes_nothing(mended, report) else (mended, [f"had {llm.name} reword it"])


def _changes_nothing(operations: list[Operation], report: ProposalReport) -> bool:
    return all(
        set(map(text_digest, operation.texts)) == {text_digest(old.text) for old in step.before}
        for operation, step in zip(operations, report.steps, strict=True)
    )


def mend(operations: list[Operation], report: ProposalReport) -> tuple[list[Operation], list[str]] | None:
    """The mended operations and what was done to them, or None if there is nothing to try."""
    if report.faults:
        return None
    mended, methods = [], []
    for operation, step in zip(operations, report.steps, strict=True):
        texts, used = operation.texts, list[str]()
        if operation.op == Op.REWRITE and texts:
            texts, used = _split(texts) if report.texts_hold else _restore(texts, step)
        mended.append(replace(operation, texts=texts))
        methods += used
    return None if mended == operations or _changes_nothing(mended, report) else (mended, list(dict.fromkeys(methods)))


def _restore(texts: list[str], step: Step) -> tuple[list[str], list[str]]:
    """Takes out the sentences that overreach or fall short, and puts the source's own in their place."""
    lost = [finding for finding in step.coverage if not finding.kept]
    invented = [finding.claim for finding in step.grounding if not finding.kept]
    still_needed = {finding.sentence for finding in step.coverage if finding.kept}
    shortened = [finding.sentence for finding in lost if finding.sentence and finding.sentence not in still_needed]
    # What leaned on a sentence that goes must come back too.
    removed = [sentence for sentence in invented if sentence not in shortened]
    missing = {f.claim for f in step.coverage if not f.kept or any(gone in f.sentence for gone in removed)}
    for sentence in dict.fromkeys([*invented, *shortened]):
        original = next((f.claim for f in lost if f.sentence == sentence and "\n" not in f.claim), "")
        replaced = [_replacing(sentence, original, text) for text in texts]
        missing -= {original} if replaced != texts else set()
        texts = replaced
    for old in step.before:
        for claim in split(old.text):
            if claim.text in missing:
                texts = _with(f"```\n{claim.text}\n```" if claim.is_code else claim.text, claim.context, texts)
    used = [method for method, applies in ((WEAKENED, invented), (RESTORED, lost)) if applies]
    return [text for text in texts if text] or [old.text for old in step.before], used


def _replacing(sentence: str, original: str, text: str) -> str:
    heading, body = split_heading(text)
    if original:
        body = body.replace(sentence, original, 1)
    else:
        body = re.sub(rf"(?:^[-*+] )?{re.escape(sentence)} ?", "", body, count=1, flags=re.M).strip()
    return with_heading(heading, body) if body else ""


def _with(sentence: str, context: str, texts: list[str]) -> list[str]:
    """Adds the sentence to a text under the same heading, or else as a text of its own."""
    for position, text in enumerate(texts):
        if text and split_heading(text)[0] == context:
            separator = " " if text.endswith((".", "!", "?")) and "\n" not in sentence else "\n\n"
            return [*texts[:position], text + separator + sentence, *texts[position + 1 :]]
    return [*texts, with_heading(context, sentence)]


def _split(texts: list[str]) -> tuple[list[str], list[str]]:
    """Every claim is there and a probe still fails: a long memory ranks lower for each of its claims."""
    if any(claim.is_code for text in texts for claim in split(text)):
        return texts, []
    return [with_heading(claim.context, claim.text) for text in texts for claim in split(text)], [SPLIT]
