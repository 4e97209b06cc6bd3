"""How each kind of store differs from a plain folder of Markdown. Where each one lies is in `places`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from morrow.model.layout import INDEX_NAME
from morrow.stores.files import CODEX_SUMMARY, GEMINI_FILE
from morrow.stores.settings import claude_memory_is_on, codex_memory_is_on

WORKING_FILE = "a working file, which Codex merges into its memory"
SKILL = "a skill, not a note"


class Traits(NamedTuple):
    index_holds: Literal["links", "entries", "sections"] = "links"
    """What its MEMORY.md is for: links to notes, a fact in each bullet, or a note in each section."""
    not_memory: tuple[tuple[str, str], ...] = ()
    """A pattern for the start of a path, with the reason to leave such a file behind."""
    is_annotated: bool = False
    """Whether entries give their sources and dates in brackets."""
    session_pattern: str = ""
    """Finds the sessions that a note's body names as its sources."""
    is_export: bool = False
    """Whether Morrow wrote it, with a folder for each scope and an index that adds nothing to the notes."""
    loaded_files: tuple[str, ...] = ()
    """What its host gives the model at the start of every session."""
    index_limit: tuple[int, int] | None = None
    """The most lines and characters of MEMORY.md that the host loads."""
    has_one_folder: bool = False
    """Whether the host uses only one of its places, which its settings choose and a repository's may name."""
    takes_notes: bool = False
    """Whether the host loads a note that is put in its folder and index."""
    is_on: Callable[[Mapping[str, str], Path, Path], bool] | None = None
    """Reads the host's switch from the variables, the user's home and the project's root, if it has one."""


_SKILLS = ("skills/", SKILL)
_CODEX_WORKING_FILES = r"raw_memories\.md|phase2_\w+\.md|rollout_summaries/|extensions/(?!ad_hoc/notes/)"
_PLAIN = Traits()
_TRAITS = {
    "amr": Traits(index_holds="entries", is_annotated=True),
    "claude": Traits(
        loaded_files=(INDEX_NAME,),
        index_limit=(200, 25_000),
        has_one_folder=True,
        takes_notes=True,
        is_on=claude_memory_is_on,
    ),
    "codex": Traits(
        index_holds="sections",
        not_memory=((_CODEX_WORKING_FILES, WORKING_FILE), _SKILLS),
        session_pattern=r"thread_id=([\w-]{8,64})",
        loaded_files=(CODEX_SUMMARY,),
        is_on=codex_memory_is_on,
    ),
    "gemini": Traits(not_memory=(_SKILLS,), loaded_files=(INDEX_NAME, GEMINI_FILE), takes_notes=True),
    "morrow": Traits(index_holds="entries", is_export=True),
}


def traits_of(kind: str) -> Traits:
    """`kind` may be a host's name. One with no memory of its own loads nothing."""
    return _TRAITS.get(kind, _PLAIN)
