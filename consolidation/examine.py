"""Works out what a proposal's operations would do, and checks their coverage and grounding."""

import json
from datetime import datetime, timedelta
from uuid import UUID

from consolidation import tracing
from consolidation.audit import Audit
from consolidation.faults import fault, time_of_change
from consolidation.guarded import is_recast
from consolidation.models import Proposal
from consolidation.plans import Plan, Shown, Step
from consolidation.proposers.retention import highest_tier
from consolidation.tracing import claims_of
from memconsole.core.operations import Op, Operation
from memconsole.core.text import text_digest
from memconsole.core.vocabulary import MemoryType, Reason, State, Tier
from memconsole.engine.follow import patches
from memconsole.engine.follow.following import Fate, Following
from memconsole.engine.follow.placed import Placed, supporting
from memconsole.probes.moves import Move
from memconsole.store import clock
from memconsole.store.change import Addition, Amendment, Exit, absorb, traits
from memconsole.store.models import Memory
from memconsole.text.exact import WIKI_LINK
from memconsole.text.split import split

INSTANT = timedelta(microseconds=1)


class Examination:
    """Makes its `plan`. `leaving` is every memory that may go in this run. None of those can vouch for a claim."""

    def __init__(self, audit: Audit, proposal: Proposal, leaving: set[UUID]) -> None:
        self.audit, self.judge, self.plan = audit, audit.models, Plan(proposal)
        self.change, self.memories = self.plan.change, audit.current(proposal.memory_ids)
        self.drafts: dict[tuple[int, str], Addition] = {}
        self.covered: dict[int, dict[Placed, Fate[Placed]]] = {}  # by operation
        self.updates: dict[UUID, patches.Update] = {}
        operations = proposal.parsed_operations
        faults = (fault(operation, self.memories) for operation in operations)
        self.plan.report.faults = list(filter(None, faults))
        if self.plan.report.faults:
            for operation in operations:
                stored = list(map(_shown, audit.space.memories.filter(pk__in=operation.ids)))
                self.plan.report.steps.append(Step(operation.reason, stored, [Shown("", t) for t in operation.texts]))
            return
        self.leaving = set(leaving)
        results = [self._results(operation) for operation in operations]
        for operation, found in zip(operations, results, strict=True):  # one that is its own result stays
            self.leaving -= {memory.id for memory in found if memory.id in operation.ids}
        for operation, found in zip(operations, results, strict=True):
            self._step(operation, found)
        self.change.additions = list(self.drafts.values())

    def _results(self, operation: Operation) -> list[Memory]:
        """What the operation leaves in place of its memories. A text that is already stored is not stored again."""
        olds = [self.memories[memory_id] for memory_id in operation.ids]
        results = [self.memories[operation.into]] if operation.into else []
        for text, vector in self.audit.models.embeddings(operation.texts).items():
            identity = (olds[0].scope_id, text_digest(text))
            twins = Memory.objects.filter(scope=identity[0], digest=identity[1], state=State.CURRENT)
            twin = twins.exclude(pk__in=self.leaving.difference(operation.ids)).first()
            if not twin and identity not in self.drafts:
                self.drafts[identity] = Addition(_draft(text, olds), vector, operation.reason)
            results.append(twin or self.drafts[identity].memory)
        return list({memory.id: memory for memory in results}.values())

    def _step(self, operation: Operation, results: list[Memory]) -> None:
        named = [self.memories[memory_id] for memory_id in operation.ids]
        olds = [memory for memory in named if memory not in results]
        is_fold = operation.op == Op.REWRITE and not any(memory._state.adding for memory in results)
        step = Step(Reason.FOLD if is_fold else operation.reason, [_shown(memory) for memory in named])
        step.note = f"Suggested by the LLM {operation.judge}, and checked by the judge." if operation.judge else ""
        self.plan.report.steps.append(step)

        if operation.policy == Reason.ROLL_UP:
            self._roll_up(olds, results, step)
            return
        if operation.op == Op.UPDATE:
            self.updates |= {old.id: patches.sort_out(claims_of([old]), claims_of(results), self.judge) for old in olds}
        patched = [patch.applied for old in olds if old.id in self.updates for patch in self.updates[old.id].patches]
        newer = [self.memories[operation.into].text] if operation.into and operation.op != Op.REWRITE else []
        step.grounding = tracing.grounding(operation, named, self.judge, beside=[*newer, *(patched if newer else ())])

        shown = {memory.id: _shown(memory) for memory in results}
        replace = {
            Op.REWRITE: self._rewrite,
            Op.GENERALISE: self._generalise,
            Op.UPDATE: self._update,
            Op.FORGET: self._forget,
            Op.PROMOTE: self._promote,
            Op.EXTRACT: self._extract,
            Op.RELABEL: self._relabel,
        }[operation.op]
        for old in olds:
            heirs = replace(operation, old, results, step)
            shown.update({heir.id: _shown(heir) for heir in heirs})
        step.after = list(shown.values())
        if operation.op in (Op.REWRITE, Op.FORGET, Op.UPDATE):
            self._weigh_what_is_added(operation, named, results)
        if operation.judge and operation.op in (Op.GENERALISE, Op.EXTRACT):  # these replace nothing
            for new in (memory for memory in results if memory._state.adding):
                new.tier = min(new.tier, highest_tier(self.audit.space, new))

    def _weigh_what_is_added(self, operation: Operation, named: list[Memory], results: list[Memory]) -> None:
        """What only a cited quote supports has that source's authority, and may recast a guarded memory."""
        has_quoted = False
        if operation.op != Op.UPDATE and operation.sources:
            has_quoted = not all(tracing.are_said(operation.texts, _texts(named), self.judge).values())
        for draft in (memory for memory in results if has_quoted and memory._state.adding):
            draft.authority = min(draft.authority, *(source.authority for source in operation.sources))
        for old in (memory for memory in named if memory not in results and operation.op != Op.FORGET):
            if is_recast(self.audit, old, results, is_update=operation.op == Op.UPDATE, has_quoted=has_quoted):
                self.plan.recast.append(old.id)

    def _rewrite(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        heirs = {memory.id: memory for memory in results}
        if id(operation) not in self.covered:
            self.covered[id(operation)] = self._coverage(operation, results)
        findings = [tracing.finding(fate) for one, fate in self.covered[id(operation)].items() if one.holder == old.id]
        holders = {UUID(memory_id) for finding in findings if finding.kept for memory_id in finding.memory_ids}
        heirs |= {draft.memory.id: draft.memory for draft in self.drafts.values() if draft.memory.id in holders}
        heirs |= self.audit.current(holders - heirs.keys())
        step.coverage += findings
        for heir in heirs.values():
            self._hand_over(old, heir, Reason(step.reason), operation)
        self.change.exits.append(Exit(old.id, Reason(step.reason), list(heirs)))
        kept = {finding.claim for finding in findings if finding.kept}
        for probe in self.audit.own_probes(old.id):
            if probe.memory_id and heirs:
                holder = tracing.holder(probe.expected, list(heirs.values()), self.judge)
                # A blank is made of its memory's own words, and leaves their rewording to coverage.
                may_retire = probe.is_check and {claim.text for claim in probe.expected} <= kept
                move = Move(probe, holder or next(iter(heirs)), may_retire=may_retire)
                is_given_up = not holder and self.plan.proposal.run.overruled
                self.plan.moves.append(Move(probe, old.id, active=False) if is_given_up else move)
        return list(heirs.values())

    def _generalise(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        for rule in results:
            self._hand_over(old, rule, Reason.GENERALISE, operation)
            if rule._state.adding:
                rule.type, rule.inferred, rule.tier, rule.key = MemoryType.RULE, True, Tier.DURABLE, ""
            self.change.exceptions += [(rule.id, exception) for exception in operation.exceptions]
        # An LLM may draw several rules from one episode, and its episodes fade in their own time.
        if not operation.judge and all(tracing.are_said([old.text], _texts(results), self.judge).values()):
            return self._rewrite(operation, old, results, step)
        step.before.remove(_shown(old))
        step.drawn_from.append(_shown(old))
        return results

    def _update(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        found = self.updates[old.id]
        lets_go = [patch.old for patch in found.patches]
        for claim, fate in found.fates.items():
            is_their_call = fate.support.unsure and self.plan.proposal.run.is_a_persons_edit
            lets_go += [claim] if not fate.support.kept and (operation.is_whole or is_their_call) else []
        others = [tracing.finding(fate) for claim, fate in found.fates.items() if claim not in lets_go]
        step.let_go += [claim.text for claim in lets_go]
        step.coverage += others
        self.plan.patches += found.patches
        changed_at = time_of_change(operation, self.memories)
        for heir in results:
            if heir._state.adding and _is_a_part_of(old, heir, operation):
                self._hand_over(old, heir, Reason.UPDATE, None)  # the part of the note that still holds
                heir.key, heir.replaces = ("", []) if len(results) > 1 else (heir.key, heir.replaces)
            elif heir._state.adding:
                heir.last_observed_at = changed_at
                heir.observed_at = old.observed_at if operation.retracts else changed_at
                heir.written_at, heir.expires_at = clock.now(), None
                heir.authority = max((source.authority for source in operation.sources), default=heir.authority)
                absorb(heir, traits(old, "protection", "priority", "tags", "key"))
                draft = self.drafts[heir.scope_id, heir.digest]
                draft.citations += operation.sources
                draft.inherits += [old.id] if others else []
            else:
                values = traits(old, "protection", "priority", "key", "tier")
                if heir.expires_at and not old.expires_at:
                    self.plan.expiring.append(old.id)
                values |= {} if heir.id == operation.into else {"last_observed_at": changed_at}
                self.change.amendments.append(Amendment(heir.id, Reason.UPDATE, values, citations=operation.sources))
        valid_until = None if operation.retracts else max(changed_at, old.observed_at + INSTANT)
        self.change.exits.append(Exit(old.id, Reason.UPDATE, [memory.id for memory in results], valid_until))
        for probe in self.audit.own_probes(old.id):
            if not (holder := tracing.holder(probe.expected, results, self.judge)):
                as_of = None if operation.retracts else old.observed_at
                self.plan.moves.append(Move(probe, probe.memory_id, active=bool(as_of), as_of=as_of))
            elif probe.memory_id:
                self.plan.moves.append(Move(probe, holder))
        return results

    def _forget(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        said = tracing.are_said([old.text], _texts(results), self.judge)
        step.let_go += [claim.text for claim, is_said in said.items() if not is_said]
        for heir in (heir for heir in results if heir.id != operation.into):  # what overrules it takes nothing over
            self._hand_over(old, heir, operation.reason, operation)
            if heir._state.adding:  # what is left of a note no longer answers what the note did
                heir.key, heir.replaces = "", []
        self.change.exits.append(Exit(old.id, operation.reason, [memory.id for memory in results]))
        for probe in self.audit.own_probes(old.id):
            if probe.memory_id:  # any other probe still gates
                holder = tracing.holder(probe.expected, results, self.judge)
                self.plan.moves.append(Move(probe, holder or old.id, active=bool(holder)))
        return results

    def _roll_up(self, entries: list[Memory], results: list[Memory], step: Step) -> None:
        """Code wrote the summary from the entries' own words and figures, so there is nothing to ground."""
        step.after = [_shown(summary) for summary in results]
        step.note = "Entries that differ from the routine stay as they are. These stay restorable, with their sources."
        for entry in entries:
            for summary in (memory for memory in results if memory._state.adding):
                absorb(summary, traits(entry))
                summary.key = ""
            self.change.exits.append(Exit(entry.id, Reason.ROLL_UP, [summary.id for summary in results]))
            probes = (probe for probe in self.audit.own_probes(entry.id) if probe.memory_id)
            self.plan.moves += [Move(probe, entry.id, active=False) for probe in probes]

    def _extract(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        step.before.remove(_shown(old))
        step.drawn_from.append(_shown(old))
        for fact in (memory for memory in results if memory._state.adding):
            for name, value in operation.traits.items():
                setattr(fact, name, datetime.fromisoformat(value) if name == "expires_at" else value)
            fact.observed_at, fact.written_at = old.last_observed_at, clock.now()
            self.drafts[fact.scope_id, fact.digest].citations += operation.sources
        return results

    def _promote(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        self.change.amendments.append(Amendment(old.id, Reason.PROMOTE, {"tier": operation.tier}))
        step.note = f"From {old.get_tier_display()} to {operation.tier.name.lower()}."
        return [old]

    def _relabel(self, operation: Operation, old: Memory, results: list[Memory], step: Step) -> list[Memory]:
        """No probe reads metadata, but filters find a memory by it."""
        metadata = old.metadata | operation.traits
        self.change.amendments.append(Amendment(old.id, Reason.RELABEL, sets={"metadata": metadata}))
        self.plan.recast.append(old.id)
        step.note = f"Its metadata gets {json.dumps(operation.traits, ensure_ascii=False)}."
        return [old]

    def _hand_over(self, old: Memory, heir: Memory, reason: Reason, operation: Operation | None) -> None:
        citations = operation.sources if operation else []
        if heir._state.adding:
            absorb(heir, traits(old))
            self.drafts[heir.scope_id, heir.digest].inherits.append(old.id)
            self.drafts[heir.scope_id, heir.digest].citations += citations
        else:
            self.change.amendments.append(Amendment(heir.id, reason, traits(old), {}, citations, [old.id]))

    def _coverage(self, operation: Operation, results: list[Memory]) -> dict[Placed, Fate[Placed]]:
        """Where the claims of the memories that it replaces are to be found."""
        olds = [self.memories[memory_id] for memory_id in operation.ids if self.memories[memory_id] not in results]
        # A link between two notes has nothing left to say once they are one.
        titles = {self.memories[memory_id].heading for memory_id in operation.ids}
        claims = [c for c in claims_of(olds) if WIKI_LINK.sub(r"\1", c.claim.text) not in titles - {c.claim.text}]
        passed_over = self.leaving | {memory.id for memory in results}
        drafts = claims_of(draft.memory for draft in self.drafts.values() if draft.memory not in results)

        def elsewhere(claim: Placed) -> list[Placed]:
            return [*drafts, *tracing.elsewhere(claim, self.audit.searcher, passed_over, len(passed_over), self.judge)]

        staying = claims_of(memory for memory in results if memory.id in operation.ids)
        said = [one for memory in results for one in supporting([(memory.id, memory.text)], memory.scope.key)]
        fates = Following([*claims, *staying], said, self.judge, elsewhere).judge()
        return {claim: fates[claim] for claim in claims}


def _is_a_part_of(old: Memory, heir: Memory, operation: Operation) -> bool:
    """Whether the heir is what still holds of the old note, and not the newer fact."""
    is_cited = any(source.quote == heir.text for source in operation.sources)
    return all(claim in split(old.text) for claim in split(heir.text)) or (bool(operation.into) and not is_cited)


def _draft(text: str, olds: list[Memory]) -> Memory:
    first = olds[0]
    return Memory(
        space_id=first.space_id,
        scope=first.scope,
        text=text,
        digest=text_digest(text),
        type=first.type,
        metadata={name: value for old in reversed(olds) for name, value in old.metadata.items()},
        **traits(first, "observed_at", "last_observed_at", "written_at", "expires_at", "priority", "tier", "authority"),
    )


def _texts(memories: list[Memory]) -> list[str]:
    return [memory.text for memory in memories]


def _shown(memory: Memory) -> Shown:
    return Shown(str(memory.id), memory.text)
