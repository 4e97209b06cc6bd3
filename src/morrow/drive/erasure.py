"""Rewriting history without a note or a string.

The rewrite is deterministic, so clones that each make it arrive at the same commits, and then merge as usual.
They learn what to erase from salted hashes, which they match against what they hold: the text never travels.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import NamedTuple

import pygit2

from morrow.drive.repository import Commit, Repository
from morrow.formats.index import link_target
from morrow.model.history import Touch
from morrow.model.layout import is_index, name_of


class Purge(NamedTuple):
    """A string, by its first byte, length and hash; or, with length 0, the hashes of a note's versions."""

    id: str
    digests: tuple[str, ...]
    first_byte: int = 0
    length: int = 0
    proposals: tuple[str, ...] = ()

    def digest(self, data: bytes) -> str:
        return hashlib.sha256(self.id.encode() + data).hexdigest()[:32]

    def is_version(self, path: str, blob: str) -> bool:
        return bool(blob) and self.digest(version_key(path, blob)) in self.digests

    def find_in(self, texts: Iterable[bytes]) -> str | None:
        """The purged string, if one of `texts` holds it."""
        for data in texts:
            start = data.find(self.first_byte)
            while start >= 0:
                if self.digest(candidate := data[start : start + self.length]) in self.digests:
                    return candidate.decode("utf-8")
                start = data.find(self.first_byte, start + 1)
        return None


class TextEraser:
    """Replaces a string as typed, as quoted in frontmatter, and as made into a note's name."""

    def __init__(self, repository: Repository, purge: Purge, text: str) -> None:
        self._repository = repository
        self._blobs = {"": ""}
        self.replacement = f"purged-{purge.id[:4]}"
        words = re.findall(r"[^\W_]+", text.lower().replace("'", ""))
        forms = [text, *quoted_forms(text), "-".join(words) if len("".join(words)) * 2 > len(text) else text]
        self.pattern = any_of(forms, re.IGNORECASE)
        self._needles = {form.encode("utf-8").lower() for form in forms}
        self._bytes_pattern = re.compile(self.pattern.pattern.encode("utf-8"), re.IGNORECASE)

    def blobs(self, commit: Commit, touches: list[Touch], base: str) -> dict[str, str]:
        blobs: dict[str, str] = {}
        for path, _, after in touches:
            folder, slash, name = path.rpartition("/")
            renamed = folder + slash + self.pattern.sub(self.replacement, name)
            blobs[renamed] = self._blob(after) or blobs.get(renamed, "")
        return blobs

    def subject(self, subject: str) -> str:
        return self.pattern.sub(self.replacement, subject)

    def _blob(self, blob: str) -> str:
        if blob not in self._blobs:
            data = self._repository.blob(blob)
            lowered = data.lower()
            self._blobs[blob] = blob
            if any(needle in lowered for needle in self._needles):
                erased = self._bytes_pattern.sub(self.replacement.encode(), data)
                self._blobs[blob] = str(self._repository.git.create_blob(erased))
        return self._blobs[blob]


class NoteEraser:
    """Drops every version of one note, those that other machines made from it included."""

    def __init__(self, repository: Repository, purge: Purge) -> None:
        self._repository, self._purge = repository, purge
        self._names: list[str] = []
        self.versions: set[tuple[str, str]] = set()

    def blobs(self, commit: Commit, touches: list[Touch], base: str) -> dict[str, str]:
        descended = {t for t in touches if (t.path, t.before) in self.versions}
        renamed = "\nMorrow-Kind: rename\n" in commit.message and any(not t.after for t in descended)
        dropped = descended | {
            t for t in touches if (renamed and not t.before) or self._purge.is_version(t.path, t.after)
        }
        self.versions |= {(t.path, t.after) for t in dropped if t.after}
        self._names = [name_of(touch.path) for touch in dropped]
        blobs = {touch.path: "" if touch in dropped else touch.after for touch in touches}
        paths = {path for path, _ in self.versions}
        gone = [path for path in paths if not blobs.get(path, self._repository.blob_id(base, path))]
        return {
            path: self._unlisted(blob, gone) if blob and is_index(path) else blob
            for path, blob in blobs.items()
        }

    def subject(self, subject: str) -> str:
        names = any_of(self._names).pattern
        return re.sub(rf"(?<= )(?:{names})(?=[ ,]|$)", "a purged note", subject) if self._names else subject

    def _unlisted(self, blob: str, paths: list[str]) -> str:
        data = self._repository.blob(blob) if paths else b""
        links = [link for path in paths if (link := f"[[{link_target(path)}]]".encode()) in data]
        if not links:
            return blob
        lines = (line for line in data.split(b"\n") if not any(link in line for link in links))
        return str(self._repository.git.create_blob(b"\n".join(lines)))


Eraser = TextEraser | NoteEraser


def version_key(path: str, blob: str) -> bytes:
    return f"{path}\0{blob}".encode()


def quoted_forms(text: str) -> list[str]:
    """`text` as it stands inside JSON, and inside a file that is itself kept as JSON."""
    once = json.dumps(text, ensure_ascii=False)[1:-1]
    return [once, json.dumps(once, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1]]


def any_of(texts: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    longest_first = sorted(set(texts), key=lambda text: (-len(text), text))
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", flags)


def rewrite(repository: Repository, tip: str, eraser: Eraser) -> str:
    """The commit that stands for `tip` once its history is erased. No reference is moved."""
    new: dict[str, str] = {"": ""}
    for commit in list(repository.commits(tip, since="")) if tip else ():
        old = repository.git[commit.id].peel(pygit2.Commit)
        touches = repository.differences(commit.parent, commit.id)
        blobs = eraser.blobs(commit, touches, new[commit.parent])
        subject, gap, rest = commit.message.partition("\n")
        rest = re.sub(r"(?m)(?<=^Morrow-Base: )\w+$", lambda base: new.get(base[0], base[0]), rest)
        message = eraser.subject(subject) + gap + rest
        parents = [new[str(parent)] for parent in old.parent_ids]
        same_files = blobs == {touch.path: touch.after for touch in touches}
        if same_files and message == commit.message and parents == list(map(str, old.parent_ids)):
            new[commit.id] = commit.id
            continue
        tree = (
            repository.write_tree(repository.tree(new[commit.parent]), blobs)
            or repository.git.TreeBuilder().write()
        )
        new[commit.id] = str(
            repository.git.create_commit(None, old.author, old.committer, message, tree, parents)
        )
    return new[tip]
