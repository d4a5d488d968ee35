"""What can be computed again from the memories: the search index, and the results of models."""

from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import VectorField

from memconsole.core.vectors import Embedding
from memconsole.store.models.memories import Memory
from memconsole.store.models.spaces import Space, embedder_name
from memconsole.text.keywords import index_terms


class IndexEntry(models.Model):
    """Apart from the text, so that a scan of the vectors reads narrow rows and never TOAST."""

    memory = models.OneToOneField(Memory, models.PROTECT, primary_key=True, related_name="index")
    space = models.ForeignKey(Space, models.PROTECT, related_name="+")
    length = models.PositiveIntegerField()
    terms = ArrayField(models.TextField())
    embedder = models.TextField(default=embedder_name)
    vector = VectorField()
    sentences = models.BinaryField(null=True)  # of a long text: their vectors in float32, one after another

    @classmethod
    def of(cls, memory_id: UUID, space: Space, text: str, embedding: Embedding) -> "IndexEntry":
        terms = sorted(index_terms(text))
        sentences = None if embedding.sentences is None else embedding.sentences.tobytes()
        vectors = {"vector": embedding.whole, "sentences": sentences}
        return cls(memory_id=memory_id, space=space, length=len(terms), terms=terms, **vectors)


class CachedVector(models.Model):
    """Keyed by a hash of the text and the model's version. Per space, so that a space's can be dropped together."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="+", db_index=False)
    key = models.TextField()
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(name="vector_once", fields=["space", "key"])]


class CachedReply(models.Model):
    space = models.ForeignKey(Space, models.PROTECT, related_name="+", db_index=False)
    key = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="reply_once", fields=["space", "key"])]


class CachedJudgement(models.Model):
    space = models.ForeignKey(Space, models.PROTECT, related_name="+", db_index=False)
    key = models.TextField()
    score = models.FloatField(default=0)  # the probability of entailment, or the reranker's logit
    contradiction = models.FloatField(default=0)
    words = models.JSONField(default=list)  # the judge's scores, and none of the words themselves

    class Meta:
        constraints = [models.UniqueConstraint(name="judgement_once", fields=["space", "key"])]
