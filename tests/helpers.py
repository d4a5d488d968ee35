from datetime import UTC, datetime, timedelta

from django.db import connection, transaction

from consolidation import explain, runs, submit
from memconsole.core.notes import Citation, Note
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.evaluation import measuring, reports
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember
from memconsole.store import clock, protection
from memconsole.store.cache import Models
from memconsole.store.models import Memory
from reviews import decisions, queues

AGENT = Actor(ActorKind.KEY, "mc_agent")
PERSON = Actor(ActorKind.PERSON, "reviewer")


def day(number, month=3):
    return datetime(2026, month, number, tzinfo=UTC)


def later(**delta):
    """A `with` block in which that much time has passed."""
    return clock.simulated(clock.now() + timedelta(**delta))


def configure(space, **values):
    type(space).objects.filter(pk=space.pk).update(**values)
    space.refresh_from_db()


def snapshot(space, *texts, taken_at=None):
    return finish(submit.snapshot(space, [Note(text) for text in texts], AGENT, taken_at))


def write(space, *texts, **options):
    """The memories that the texts became, once a worker has read them for their protection."""
    written = remember(space, [Note(text, **options) for text in texts], AGENT)
    protection.settle(Models(space), [result.id for result in written])
    return [Memory.objects.get(pk=result.id) for result in written]


def write_for_review(space, *texts, **options):
    """As `write`, with the probes put down to the agent, so that they wait for a person."""
    memories = write(space, *texts, **options)
    space.probes.filter(memory__in=memories).update(author=str(AGENT))
    return memories


def finish(run):
    """Carries the run out as a worker would."""
    runs.work_through(run.space_id)
    run.refresh_from_db()
    return run


def consolidate(space, **options):
    return finish(submit.consolidation(space, AGENT, **options))


def propose(space, *operations, actor=AGENT, **options):
    return finish(submit.changeset(space, list(operations), actor, **options))


def rewrite(memories, *texts):
    return Operation(Op.REWRITE, [memory.id for memory in memories], list(texts))


def update(memory, text):
    return Operation(Op.UPDATE, [memory.id], [text], sources=[Citation("chat", quote=text)])


def forget(*memories):
    return Operation(Op.FORGET, [memory.id for memory in memories])


def current(space):
    return sorted(space.memories.filter(state="current").values_list("text", flat=True))


def recalled(space, query, **options):
    return [hit.document.text for hit in recall(space, query, **options)]


def tables_holding(word, database=connection):
    with database.cursor() as cursor:
        cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        found = []
        for (table,) in cursor.fetchall():
            cursor.execute(f"SELECT 1 FROM {table} AS row WHERE row::text ILIKE %s", [f"%{word}%"])
            found += [table] * bool(cursor.fetchone())
    return found


def empty_the_tables():
    """In place of Django's flush, whose TRUNCATE and signals take longer than most of the tests themselves."""
    deletes = "; ".join(f'DELETE FROM "{table}"' for table in connection.introspection.django_table_names())
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL session_replication_role = replica; {deletes}")


def objections(run):
    return " ".join(line for proposal in run.proposals.all() for line in explain.objections(proposal))


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def items_in(space, name):
    queue = queues.named(name)
    return [queue.item(cause) for cause in queue.causes(space)]


def decide(space, item, verdict, person=PERSON, alike=(), **data):
    seen, *others = (decisions.SeenItem(one.queue, one.id, one.version) for one in (item, *alike))
    return decisions.decide(space, seen, verdict, person, data=data, alike=others)


def undo(space, decision):
    decisions.undo(space, decision.batch, PERSON)


def measure(space, kind, **options):
    """The measurement's whole report, once it has been carried out as a worker would."""
    measurement = measuring.start(space, kind, PERSON, **options)
    measuring.carry_out(measurement)
    return reports.in_full(fresh(measurement))


def as_shown(response):
    """The page with its runs of white space collapsed, as a browser does."""
    return " ".join(response.text.split())
