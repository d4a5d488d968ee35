"""Whether a change may alter what a guarded memory says: one that is protected, or has a person's probe.

Coverage cannot see that alone. A sentence that reverses a rule can leave the rule's own words standing.
"""

from consolidation.audit import Audit
from memconsole.core.vocabulary import Protection
from memconsole.engine.follow.compare import compare
from memconsole.engine.relate import updates
from memconsole.store.models import Memory
from memconsole.text import classes
from memconsole.text.split import Claim, facts


def is_recast(audit: Audit, old: Memory, heirs: list[Memory], *, is_update: bool, has_quoted: bool) -> bool:
    """`has_quoted` says that the heirs draw on a cited quote, and not only on stored memories."""
    has_a_persons_probe = any(probe.belongs_to_a_person for probe in audit.own_probes(old.id))
    if not old.protection and not has_a_persons_probe:
        return False
    claims = [claim for heir in heirs for claim in facts(heir.text)]
    if is_update and (has_a_persons_probe or not _keeps_its_preference(old, claims)):
        return True
    stated = {claim.text for claim in facts(old.text)}
    supports = compare([(claim, [old.text]) for claim in claims if claim.text not in stated], audit.models)
    added = [support.claim for support in supports if not support.kept]
    at_stake = _preferences(old) if is_update else facts(old.text)
    return bool(added) and (has_quoted or updates.denies(added, at_stake, audit.models))


def _keeps_its_preference(old: Memory, claims: list[Claim]) -> bool:
    """A note that is protected only for mentioning a preference can be corrected in its other sentences."""
    preferences = {claim.text for claim in _preferences(old)}
    is_kept = bool(preferences) and preferences <= {claim.text for claim in claims}
    return is_kept and old.protection == Protection.PREFERENCE


def _preferences(memory: Memory) -> list[Claim]:
    return [claim for claim in facts(memory.text) if classes.protection(claim.text)]
