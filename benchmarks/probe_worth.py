"""What probes add to the gate: of suite strength's mutants, those that only a probe catches.

It reads the named spaces of the running console's data folder, and damages only memories that have a real question.
"""

import sys
from collections import Counter
from collections.abc import Iterator

from memconsole.cli.common import connect

EACH_KIND, LEAST_CAUGHT = 10, 0.8


def main(names: list[str]) -> None:
    connect()
    from memconsole.evaluation.damage import Damage

    print(
        "| Damage | Mutants | Caught with no probe | Only by a probe | By a check | By a real question |\n" + "|---" * 6
    )
    missed = 0
    for damage in Damage:
        counts = Counter(label for labels in _mutants(names, damage) for label in labels)
        columns = ("all", "gate", "only a probe", "check", "question")
        print(f"| {damage} | {' | '.join(str(counts[column]) for column in columns)} |", flush=True)
        missed += not counts["all"] or counts["gate"] + counts["only a probe"] < LEAST_CAUGHT * counts["all"]
    sys.exit(bool(missed))


def _mutants(names: list[str], damage: str) -> Iterator[list[str]]:
    """For each, what catches it."""
    from memconsole.engine.comparing.compare import compare
    from memconsole.evaluation.damage import Damage, damaged
    from memconsole.evaluation.mutation import Bench
    from memconsole.probes.models import CHECKS, Probe
    from memconsole.store.models import Memory
    from memconsole.text.split import facts

    asked = Probe.objects.filter(~CHECKS, active=True, space__name__in=names).values("memory")
    memories = Memory.objects.filter(pk__in=asked, state="current").order_by("digest")
    harmed = [(memory, harm) for memory in memories if (harm := damaged(memory.text, Damage(damage), 0))]
    for memory, harm in harmed[:EACH_KIND]:
        bench = Bench(memory.space)
        preview, own = bench.preview(memory, harm), [probe for probe in bench.probes if probe.memory_id == memory.id]
        # A deletion is sent as forgetting, which has no coverage or grounding to fail.
        sides = [(memory.text, harm.text), (harm.text, memory.text)] if harm.text else []
        claims = [(claim, [other]) for text, other in sides for claim in facts(text)]
        caught = {
            "all": True,
            "gate": not all(support.kept for support in compare(claims, bench.models)),
            "check": bool(bench.catcher([probe for probe in own if probe.is_check], preview)),
            "question": bool(bench.catcher([probe for probe in own if not probe.is_check], preview)),
        }
        caught["only a probe"] = (caught["check"] or caught["question"]) and not caught["gate"]
        yield [label for label, is_so in caught.items() if is_so]


if __name__ == "__main__":
    main(sys.argv[1:])
