"""An agent as a watched folder's writer, over MCP. Its clusters are the passages of `tidy`, under the same check."""

from typing import Any
from uuid import UUID

from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.text import digest, tokens_in
from memconsole.files.judge import LocalJudge
from memconsole.files.writeback import shortening, tidying
from memconsole.files.writeback.shortening import Attempt
from memconsole.files.writeback.writer import settled
from memconsole.linking import cleanups
from memconsole.linking.folder import Folder


def offered(folder: Folder) -> list[dict[str, Any]]:
    return [
        {"memory_ids": [named], "texts": [one.old], "tokens": tokens_in(one.old), "why": f"{one.file}: {one.headings}"}
        for named, one in _open(folder).items()
    ]


def keep(folder: Folder, ids: list[UUID]) -> dict[str, Any]:
    settled(cleanups.replies(folder.space), _named(folder, ids).old).touch()
    return {"kept": ids}


def propose(folder: Folder, ids: list[UUID], texts: list[str], *, dry_run: bool) -> dict[str, Any]:
    """What passes joins the folder's clean-up, which only a person can write."""
    one, judge = _named(folder, ids), LocalJudge()
    one.new = "\n\n".join(texts).strip("\n").rstrip()
    objections = shortening.objections(one, judge)[0] if one.saves else ["It is empty, or hardly shorter."]
    cut = one.cut(folder.files.cutters[one.file].layout.newline)
    if not objections:
        broken = tidying.broken_probes(folder.files, [*cleanups.waiting(folder), cut], folder.suite, judge)
        objections = ["It breaks a probe."] if broken else []
    if not objections and not dry_run:
        cleanups.add(folder, cut)
    outcome = "refused" if objections else "would be held" if dry_run else "held"
    summary = "Nothing was changed." if objections or dry_run else "It waits for a person, on the Clean-up page."
    return {"outcome": outcome, "objections": objections, "summary": summary}


def _open(folder: Folder) -> dict[UUID, Attempt]:
    taken = {one for cut in cleanups.waiting(folder) for one in cut.touched}
    replies, is_wanted = cleanups.replies(folder.space), cleanups.read(folder.space).wants
    found = shortening.passages(folder.files.cutters, taken, replies, is_wanted)
    return {UUID(digest(one.file, str(one.start), one.old)[:32]): one for one in found}


def _named(folder: Folder, ids: list[UUID]) -> Attempt:
    if len(ids) != 1:
        raise InvalidInput("In a watched folder, give the one id of a cluster from get_clusters.")
    if not (found := _open(folder).get(ids[0])):
        raise NotFound(f"There is no open passage {ids[0]}. Its file may have changed, so call get_clusters again.")
    return found
