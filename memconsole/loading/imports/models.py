from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models

from consolidation.models import Run
from memconsole.store import clock
from memconsole.store.models import Changeset, Space


class Import(models.Model):
    """The changesets of one import, so that they can be undone together. Even a file's name could need erasing."""

    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="imports")
    actor = models.TextField()
    at = models.DateTimeField(default=clock.now)
    files = models.PositiveIntegerField()
    notes = models.PositiveIntegerField()
    revisions = ArrayField(models.PositiveBigIntegerField(), default=list)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")  # the dry run behind its first report
    undone_by = models.ForeignKey(Changeset, models.PROTECT, null=True, related_name="+")

    @cached_property
    def undoing(self) -> Changeset | None:
        """What has taken it back and still stands: its own undo, or the reverts of all its revisions in the ledger."""
        if self.undone_by and not self.undone_by.reverted_by:
            return self.undone_by
        reverts = []
        for changeset in self.space.changesets.filter(revision__in=self.revisions):
            if not changeset.reverted_by:
                return None
            reverts.append(changeset.reverted_by)
        return reverts[0] if reverts else None


class Original(models.Model):
    """An imported Markdown or JSON file with its secrets masked, so that an export can keep every byte of it."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="originals", db_index=False)
    name = models.TextField()
    content = models.TextField()
    notes = models.JSONField(null=True)  # of a JSON file: the line and the id of each memory that it put in force

    class Meta:
        constraints = [models.UniqueConstraint(name="original_once", fields=["space", "name"])]


class ReplayedCommit(models.Model):
    """A git commit that was sent as a snapshot, so that a replay can go on after it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    space = models.ForeignKey(Space, models.PROTECT, related_name="replayed_commits")
    commit = models.TextField()
