"""Mending a rewrite that failed the gate. The mender gets the texts and the claims at fault, and never a probe."""

import copy
import re
from dataclasses import asdict, replace

from consolidation import gate, leases
from consolidation.audit import Audit
from consolidation.models import GateVerdict, Proposal, Run, RunKind
from consolidation.plans import Plan, ProposalReport, Step
from consolidation.proposers import rewrites
from memconsole.core.operations import Op, Operation
from memconsole.core.text import split_heading, text_digest, with_heading
from memconsole.store.llm import Llm
from memconsole.text.split import split

ROUNDS = 2

RESTORED = "restored detail from the source"
WEAKENED = "weakened what went beyond the source"
SPLIT = "split it into one memory a claim"


def with_repairs(audit: Audit, run: Run, plans: list[Plan]) -> list[Plan]:
    """A changeset is repaired if its sender asked for that, and a run's own rewrites always."""
    failed = [plan for plan in plans if plan.report.verdict == GateVerdict.FAILED and (run.repair or _is_written(plan))]
    mended = {}
    for number, plan in enumerate(failed, start=1):
        leases.update(run, stage=f"Repairing {number} of {len(failed)}")
        if proposal := _repaired(audit, run, plan):
            mended[proposal.id] = proposal
    # Each passed alone, and what is published must have been tested together.
    proposals = [mended.get(plan.proposal.id, plan.proposal) for plan in plans]
    return gate.judge(audit, run, proposals) if mended else plans


def _is_written(plan: Plan) -> bool:
    """Whether the run's own writer proposed it."""
    operations = plan.proposal.parsed_operations if plan.proposal.run.kind == RunKind.CONSOLIDATION else []
    return any(operation.op == Op.REWRITE and operation.judge for operation in operations)


def _repaired(audit: Audit, run: Run, failed: Plan) -> Proposal | None:
    """The proposal as mended, if that passes. The writer gets a second try only if its first made progress."""
    plan, methods, llm = failed, list[str](), audit.llm
    originals = [shown.text for step in failed.report.steps for shown in step.before]
    for _ in range(ROUNDS):
        operations, report = plan.proposal.parsed_operations, plan.report
        reworded = _mended(operations, report, llm) if llm and not report.texts_hold else None
        if not (mended := reworded or _mended(operations, report, None)):
            break
        new_operations, new_methods = mended
        is_too_long = _is_written(failed) and not rewrites.saves(originals, new_operations[0].texts)
        proposal = copy.copy(failed.proposal)
        proposal.operations = [operation.to_json() for operation in new_operations]
        tried = plan if is_too_long else gate.judge(audit, run, [proposal])[0]
        if tried.report.verdict == GateVerdict.PASSED and gate.confirms(audit, tried, failed.report):
            proposal.repair = {"methods": list(dict.fromkeys(methods + new_methods)), "report": asdict(failed.report)}
            return proposal
        if reworded and len(tried.report.unkept) >= len(report.unkept):
            llm = None
        else:
            plan, methods = tried, methods + new_methods
    return None


def _mended(
    operations: list[Operation], report: ProposalReport, llm: Llm | None
) -> tuple[list[Operation], list[str]] | None:
    """The operations as the LLM or else code mends them, and what was done. None if there is nothing to try."""
    if report.faults:
        return None
    mended, methods, is_as_stored = [], [], True
    for operation, step in zip(operations, report.steps, strict=True):
        originals, texts, used = [old.text for old in step.before], operation.texts, list[str]()
        lost, unsupported = ([f.claim for f in side if not f.kept] for side in (step.coverage, step.grounding))
        is_mendable = operation.op == Op.REWRITE and texts
        if is_mendable and not llm:
            texts, used = _split(texts) if report.texts_hold else _restore(texts, step)
        elif is_mendable and llm and (lost or unsupported):
            if not (texts := rewrites.mended(llm, originals, texts, lost, unsupported)):
                return None
            operation, used = replace(operation, judge=llm.name), [f"had {llm.name} reword it"]
        mended.append(replace(operation, texts=texts))
        methods += used
        is_as_stored &= set(map(text_digest, mended[-1].texts)) == set(map(text_digest, originals))
    return None if mended == operations or is_as_stored else (mended, methods)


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
