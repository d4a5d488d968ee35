"""Whether a change may alter what a guarded memory says: one that is protected, or has a person's probe.

Coverage cannot see that alone. A sentence that reverses a rule can leave the rule's own words standing.
"""

from consolidation import tracing
from consolidation.audit import Audit
from memconsole.core.vocabulary import Protection
from memconsole.engine.relate import kinds, relations
from memconsole.store.models import Memory
from memconsole.text.split import Claim, facts


def is_recast(audit: Audit, old: Memory, heirs: list[Memory], *, is_update: bool, has_quoted: bool) -> bool:
    """`has_quoted` says that the heirs draw on a cited quote, and not only on stored memories."""
    has_a_persons_probe = any(probe.belongs_to_a_person for probe in audit.own_probes(old.id))
    if not old.protection and not has_a_persons_probe:
        return False
    still_written = {_as_written(claim) for heir in heirs for claim in facts(heir.text)}
    at_stake = _protected(old, audit) if is_update else facts(old.text)
    # A note that is protected only for mentioning a preference can be corrected in its other sentences.
    is_untouched = bool(at_stake) and still_written.issuperset(map(_as_written, at_stake))
    keeps_its_preference = old.protection == Protection.PREFERENCE and is_untouched
    if is_update and (has_a_persons_probe or not keeps_its_preference):
        return True
    said = tracing.are_said([heir.text for heir in heirs], [old.text], audit.models)
    pairs = [(ours, added) for added in said if not said[added] for ours in at_stake]
    return bool(pairs) and (has_quoted or any(relations.may_deny(pairs, audit.models)))


def _as_written(claim: Claim) -> tuple[str, ...]:
    """Its headings and text, without the subject that another sentence lends to its pronoun."""
    return *claim.labels[: -1 if claim.borrows_a_subject else None], claim.text


def _protected(memory: Memory, audit: Audit) -> list[Claim]:
    claims = facts(memory.text)
    return [
        claim for claim, nature in zip(claims, kinds.natures(claims, audit.models), strict=True) if nature.protection
    ]
