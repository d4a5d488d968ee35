"""With a writer: each cluster as fewer and smaller memories. The gate decides whether they say the same."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from uuid import UUID

from pydantic import Field

from consolidation.proposers import clusters
from consolidation.proposers.wording import is_safe
from memconsole.core.operations import Op, Operation
from memconsole.core.text import split_heading, tokens_in, with_heading
from memconsole.core.thresholds import LEAST_SAVED_IN_A_RUN
from memconsole.engine.llm import ReplySchema, Task
from memconsole.engine.propose.writers import RULES
from memconsole.store.llm import Llm

# On two cores each takes minutes to write and to gate, and an agent's own changes to the space wait for the run.
CLUSTERS_PER_RUN = 10
REPLY_ROOM = 1.5  # a model counts more tokens than `tokens_in` does, in code above all


class Texts(ReplySchema):
    texts: list[str] = Field(min_length=1, max_length=10)


# Each one's `max_tokens` is set for its cluster.
CONDENSE = Task(
    "Rewriting", f"Make the `notes` one text, or a few if they are about different things. {RULES}", Texts, 0
)
MEND = Task(
    "Repairing",
    "The `proposed` texts were to replace the `originals`, but they leave out the claims under `lost` and add those "
    "under `unsupported`. Mend just that, and give the `texts`. Copy code and paths exactly.",
    Texts,
    0,
)


def propose(
    llm: Llm, busy: Set[UUID], waits: str, report: Callable[[str], None]
) -> tuple[list[Operation], list[list[UUID]]]:
    """The rewrites, and the clusters that the writer could not make smaller."""
    operations, tight = [], []
    offered = clusters.worth_rewriting(llm.space, busy=busy, for_a_run=True)
    llm.has_more_to_do = len(offered) > CLUSTERS_PER_RUN
    offered = offered[:CLUSTERS_PER_RUN]
    with llm.within(0.5, of_the_rest=True):  # the other half is for the repairs
        for number, cluster in enumerate(offered, start=1):
            report(f"Rewriting cluster {number} of {len(offered)} with {llm.name}")
            heading, bodies = _under_one_heading(cluster.texts)
            texts = _written(llm, CONDENSE, heading, cluster.texts, notes=bodies)
            if texts and saves(cluster.texts, texts):
                operations.append(Operation(Op.REWRITE, cluster.ids, texts, judge=llm.name, waits=waits))
            elif llm.has_stopped:
                break
            else:
                tight.append(cluster.ids)
    return operations, tight


def mended(llm: Llm, originals: list[str], proposed: list[str], lost: list[str], unsupported: list[str]) -> list[str]:
    """The writer's next try, or nothing."""
    heading, bodies = _under_one_heading([*originals, *proposed])
    before, after = bodies[: len(originals)], bodies[len(originals) :]
    return _written(llm, MEND, heading, originals, originals=before, proposed=after, lost=lost, unsupported=unsupported)


def saves(originals: Sequence[str], texts: Sequence[str]) -> bool:
    before, after = (sum(map(tokens_in, side)) for side in (originals, texts))
    return after <= (1 - LEAST_SAVED_IN_A_RUN) * before


def _under_one_heading(texts: list[str]) -> tuple[str, list[str]]:
    """A heading that all share is taken off, and put back by code."""
    headings, bodies = zip(*map(split_heading, texts), strict=True)
    return (headings[0], list(bodies)) if len(set(headings)) == 1 else ("", texts)


def _written(llm: Llm, task: Task[Texts], heading: str, replaced: list[str], **data: list[str]) -> list[str]:
    room = int(REPLY_ROOM * sum(map(tokens_in, replaced))) + 50
    reply = llm.ask(replace(task, max_tokens=room), **data)
    texts = [text.strip() for text in reply.texts] if reply else []
    return [with_heading(heading, text) for text in texts] if all(map(is_safe, texts)) else []
