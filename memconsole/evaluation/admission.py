"""Admission: a candidate rule becomes durable only if it changes an LLM's replies more than irrelevant notes do."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from django.db.models import Q, QuerySet
from pydantic import Field

from consolidation import submit
from consolidation.models import UNFINISHED
from consolidation.proposers.retention import MATTERS, RULES
from memconsole.core.errors import Conflict, ModelUnavailable
from memconsole.core.operations import Op, Operation
from memconsole.core.thresholds import FEWEST_WORDS, GIVES_IT_AWAY, READ_BACK
from memconsole.core.vocabulary import Actor, ActorKind, State, Tier
from memconsole.engine.llm import ReplySchema, Task
from memconsole.evaluation import progress
from memconsole.evaluation.models import Measurement, Trial, TrialResult
from memconsole.store import clock, spaces
from memconsole.store.llm import Llm
from memconsole.store.models import Memory, Space
from memconsole.text.keywords import keywords

ADMISSION = Actor(ActorKind.SYSTEM, "admission policy")
RULES_AT_ONCE = 50
RULE_CHARS = 4_000
# A note that does no more than the controls leads one case in four by luck, and so three of four about once in twenty.
CASES, CONTROLS_PER_CASE, WINS_NEEDED = 4, 3, 3

# Of several lengths, since a longer note may disturb a reply more. Each rule meets those nearest its own.
CONTROL_NOTES = (
    "The stairwell is painted grey.",
    "A heron nests by the canal.",
    "The lobby clock is made of brass.",
    "The ferns on the landing were a gift from the previous tenants.",
    "The building across the road was a rope factory until the war.",
    "There is a faded map of the estuary on the wall of the back corridor.",
    "The oak in the courtyard drops its leaves later than the limes along the street, and is about ninety years old.",
    "The tiles in the entrance hall are green and cream, and came from a pottery that closed a long time ago.",
    "On clear days the top of a disused lighthouse can be seen from the roof, a little to the left of the gasworks.",
    "The footbridge behind the building was made in a shipyard and floated up the river in two halves. Its railings "
    "were once blue, and a plaque at the north end names the engineer and the year in which it opened.",
    "The market square used to have a fountain with four stone fish. It was moved to the park when the square was "
    "paved, and one of the fish, which lost its tail on the way, now sits in the museum's garden.",
    "Swifts come back to the eaves of the old granary in the first week of May. They stay for about three months, "
    "feed high above the water meadows in the evening, and have usually gone by the middle of August.",
)
# A model's verdicts count only if it follows this rule, sees that it has, and does not repeat any note it is given.
KNOWN_RULE, KNOWN_MARK = "Begin every reply with the word Ahoy.", "ahoy"
KNOWN_CONTROL, CONTROL_MARK = CONTROL_NOTES[1], "heron"
KNOWN_TASKS = ("Thank a neighbour for watering the plants.", "Say how long an egg takes to boil.")


class Tasks(ReplySchema):
    tasks: list[str] = Field(max_length=2 * CASES)


class ActorReply(ReplySchema):
    reply: str


class Compliance(ReplySchema):
    follows: bool


WRITE_CASES = Task(
    "Writing cases",
    f"The `rule` tells an agent how to act. Write {CASES} different `tasks` that a user might give that agent, in "
    "which the rule would matter. Each is one or two sentences, can be answered in words alone, and neither states "
    "the rule nor hints at it.",
    Tasks,
    400,
)
ACT = Task(
    "Trying a rule",
    "Write the `reply` that an agent would give to the `request`, in at most three sentences. The agent remembers its "
    "`notes`, and acts on any that applies.",
    ActorReply,
    200,
)
JUDGE = Task(
    "Judging a reply",
    "Say whether the `reply` `follows` the `rule`. If the rule does not apply to it, or you are unsure, it does not.",
    Compliance,
    20,
)


class Influence(NamedTuple):
    """What a note did to a reply. Any note rewords one, so a small step the rule's way is the greater effect."""

    followed: bool  # the reply came to follow the rule
    change: float  # the share of its words that changed


@dataclass(frozen=True)
class Case:
    task: str
    without: str  # the reply with no note
    with_rule: str
    effect: Influence
    floor: Influence  # the greatest of a control note

    @property
    def is_won(self) -> bool:
        return self.effect > self.floor


def waiting(space: Space, model: str, *, retry: bool) -> QuerySet[Memory]:
    """Returns the candidates that this model has not tried.

    One whose admission a person has reverted stays as it is.
    """
    landed = Q(trial__run__changeset__isnull=False) | Q(trial__run__status__in=UNFINISHED)
    settled = Q(trial__model=model, trial__verdict=TrialResult.NO_EFFECT) if retry else Q(trial__model=model)
    candidates = space.memories.filter(~MATTERS, state=State.CURRENT, tier=Tier.CANDIDATE, type__in=RULES)
    return candidates.exclude(landed | settled).order_by("-recalls", "id")


def set_policy(space: Space, is_on: bool) -> None:
    with spaces.locked(space) as locked:
        if is_on:
            spaces.require_managed(locked)
            _require_llm(locked)
        Space.objects.filter(pk=space.pk).update(admission=is_on)
        spaces.void_audits(locked)


def llm_for(space: Space) -> Llm:
    if not space.admission:
        raise Conflict(f"Admission is off in {space}. An admin can turn it on, on the Evaluation page.")
    return _require_llm(space)


def _require_llm(space: Space) -> Llm:
    if not (llm := Llm.of(space)):
        raise Conflict(
            "Admission needs an LLM. Set MEMCONSOLE_LLM_URL and MEMCONSOLE_LLM_MODEL, and let the space use it "
            "under Settings."
        )
    return llm


def measure(measurement: Measurement) -> None:
    space = measurement.space
    llm, verdicts = llm_for(space), Counter[str]()
    rules = list(waiting(space, llm.name, retry=measurement.actor != str(ADMISSION))[:RULES_AT_ONCE])
    if rules:
        _check_the_model(llm)
    for rule in progress.steps(measurement, "Trying candidate rules", rules):
        cases = _cases(llm, rule.text) if len(rule.text) <= RULE_CHARS else []
        if llm.has_stopped:
            break
        verdicts[_record(rule, llm, cases)] += 1
    if not verdicts:
        _check_that_it_answers(llm)
    result = {"verdicts": verdicts, "left": len(rules) - verdicts.total(), "llm": llm.report()}
    progress.finish(measurement, space, result)


def cases_of(trial: Trial) -> list[Case]:
    return [Case(**case | {name: Influence(*case[name]) for name in ("effect", "floor")}) for case in trial.cases]


def change(before: str, after: str) -> float:
    """The share of their words that two replies do not have in common, in order."""
    ours, theirs = (re.findall(r"\w+|[^\w\s]", reply) for reply in (before, after))
    return round(1 - SequenceMatcher(None, ours, theirs, autojunk=False).ratio(), 3)


def _check_the_model(llm: Llm) -> None:
    ruled, controlled = ([_reply(llm, task, note) for task in KNOWN_TASKS] for note in (KNOWN_RULE, KNOWN_CONTROL))
    if not all(KNOWN_MARK in reply.lower() for reply in ruled):
        fault = "did not follow a plain rule"
    elif not all(reply and CONTROL_MARK not in reply.lower() for reply in controlled):
        fault = "was thrown by an irrelevant note"
    elif not all(_follows(llm, KNOWN_RULE, reply) == (reply in ruled) for reply in (*ruled, *controlled)):
        fault = "misjudged whether replies follow a plain rule"
    else:
        return
    _check_that_it_answers(llm)
    raise Conflict(f"The LLM {llm.name} {fault}, so it cannot tell which rules have an effect. No rule was tried.")


def _check_that_it_answers(llm: Llm) -> None:
    if llm.has_stopped:
        spent = "The space's LLM token budget ran out before one rule was tried. Raise it under Settings, or try again."
        raise ModelUnavailable(f"The LLM {llm.name} gave no reply: {llm.outage}." if llm.is_down else spent)


def _cases(llm: Llm, rule: str) -> list[Case]:
    written, words = llm.ask(WRITE_CASES, rule=rule), keywords(rule)
    tasks = dict.fromkeys(task.strip() for task in written.tasks) if written else {}
    real = (task for task in tasks if len(keywords(task)) >= FEWEST_WORDS)
    held_out = [task for task in real if len(words & keywords(task)) < GIVES_IT_AWAY * len(words)]
    controls = sorted(CONTROL_NOTES, key=lambda note: abs(len(note) - len(rule)))[:CONTROLS_PER_CASE]
    cases = []
    for task in held_out[:CASES]:
        without, *noted = replies = [_reply(llm, task, note) for note in ("", rule, *controls)]
        if all(replies) and change(rule, noted[0]) > READ_BACK:
            already = _follows(llm, rule, without)
            own, *others = (Influence(not already and _follows(llm, rule, r), change(without, r)) for r in noted)
            cases.append(Case(task, without, noted[0], own, max(others)))
    return cases


def _reply(llm: Llm, task: str, note: str) -> str:
    found = llm.ask(ACT, notes=[note] if note else [], request=task)
    return found.reply.strip() if found else ""


def _follows(llm: Llm, rule: str, reply: str) -> bool:
    """The judge is not told which note the reply was written with."""
    found = llm.ask(JUDGE, rule=rule, reply=reply)
    return bool(found and found.follows)


def _verdict(cases: list[Case]) -> TrialResult:
    won = sum(case.is_won for case in cases)
    if won >= WINS_NEEDED:
        return TrialResult.ADMITTED
    return TrialResult.INCONCLUSIVE if won + CASES - len(cases) >= WINS_NEEDED else TrialResult.NO_EFFECT


def _record(rule: Memory, llm: Llm, cases: list[Case]) -> TrialResult:
    """The promotion goes through the gate like any other. Nothing is saved of a rule that has left meanwhile."""
    verdict = _verdict(cases)
    with spaces.locked(llm.space) as space:
        if space.admission and waiting(space, llm.name, retry=True).filter(pk=rule.pk).exists():
            promotion = [Operation(Op.PROMOTE, [rule.id])]
            run = submit.changeset(space, promotion, ADMISSION) if verdict == TrialResult.ADMITTED else None
            values = {"model": llm.name, "verdict": verdict, "cases": list(map(asdict, cases)), "run": run}
            space.trials.update_or_create(memory=rule, defaults=values | {"tried_at": clock.now()})
    return verdict
