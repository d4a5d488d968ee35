"""The tables of the store."""

from memconsole.store.models.derived import CachedJudgement, CachedReply, CachedVector, IndexEntry
from memconsole.store.models.doubts import Dispute, Ruling, Withheld
from memconsole.store.models.ledger import Changeset, Entry
from memconsole.store.models.links import Entity, ExceptionLink, Mention
from memconsole.store.models.memories import Event, Evidence, Memory, Source, Succession
from memconsole.store.models.spaces import Scope, Space
from memconsole.store.models.usage import Intake, Recall
