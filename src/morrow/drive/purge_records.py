"""The record of purges that a history carries, in the trailers of its commits.

It moves with the history in one push, so a history that carries a purge has had it. It also outlasts the journal.
"""

import json
from contextlib import suppress
from typing import NamedTuple

import msgspec

from morrow.drive.repository import Repository
from morrow.formats.commit_message import trailers_of
from morrow.formats.purge import Purge


class PurgeRecord(NamedTuple):
    """Purges, oldest first, and the marks that keep dreams off the sessions which purged notes came from."""

    purges: list[Purge]
    marks: dict[str, str]

    def as_trailer(self) -> str:
        return json.dumps(self)


def carried_purges(repository: Repository, tip: str, since: str = "") -> PurgeRecord:
    """What the commits carry that `tip` has and `since` lacks. A record that cannot be read counts as none."""
    carried = PurgeRecord([], {})
    for commit in repository.commits(tip, since) if tip else ():
        if "\nMorrow-Purges: " in commit.message:
            with suppress(msgspec.DecodeError):
                record = msgspec.json.decode(trailers_of(commit.message).get("Purges", ""), type=PurgeRecord)
                carried.purges.extend(record.purges)
                carried.marks.update(record.marks)
    return carried
