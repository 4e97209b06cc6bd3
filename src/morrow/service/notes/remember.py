"""Saving a new note and changing an existing one."""

from typing import Any

from morrow.formats.cues import checked_cues
from morrow.formats.merge import merge_note
from morrow.formats.note import (
    clean_body,
    describe,
    one_line,
    parse_note,
    redescribed,
    revise,
    unreadable_field,
)
from morrow.formats.relation import checked_relations
from morrow.journal import operations
from morrow.model.change import Change, Edit, Outcome, change_of
from morrow.model.errors import InvalidInput, NameTaken, Stale
from morrow.model.layout import note_path, scope_of
from morrow.model.names import checked_name, slug
from morrow.model.note import FIELD_ROLES, REVISION_LENGTH, Note, fields_that, refuse_unknown_type
from morrow.model.times import parse_time
from morrow.service.base.context import Context
from morrow.service.base.lookup import find_note, load_notes, namesakes
from morrow.service.base.screen import refuse_secrets, storable
from morrow.service.notes.citations import verdict_of
from morrow.service.notes.contradictions import with_contradiction_warning
from morrow.service.notes.touched import touched_cues
from morrow.service.write.anchoring import anchored
from morrow.service.write.door import Apply, decide, refuse_unless_auto
from morrow.service.write.drafts import MAX_FIELD_LENGTH, Draft, fields_set_by, free_name, new_text
from morrow.service.write.receipts import after_saving, saved
from morrow.service.write.submit import submit
from morrow.service.write.use_case import writing

ASKED_FOR_REVIEW = "proposed for review"
_SHORTEST_REVISION = 7
_LISTS = ("cite", "relations")


@writing
def remember(context: Context, draft: Draft, *, propose: bool = False) -> Outcome:
    """Save a new note. A name that is taken is replaced only with its revision, or through the inbox."""
    draft = _checked(context, draft)
    if draft.text is None:
        raise InvalidInput("The note is empty.", hint="Give the text to remember.")
    if draft.revision:
        return edit(context, draft, propose=propose)
    catalog, wait = context.storage.catalog, ASKED_FOR_REVIEW if propose else ""
    folder = context.folder(draft.scope or context.settings.scope)
    named = catalog.named(draft.name, [folder]) if draft.name else catalog.maybe_with_body(draft.text, folder)
    for existing in load_notes(catalog, named):
        if existing.body == draft.text:
            return _update(context, existing, _revised(context, existing, draft), draft, wait)
        if draft.name:
            text = _revised(context, existing, draft)
            overwriting = change_of(Edit(existing.path, existing.text, text))
            if isinstance(decide(context, overwriting, wait=wait), Apply):
                raise _name_taken(context, existing)
            return _update(context, existing, text, draft, wait)
    name = draft.name or free_name(context, slug(draft.description or describe(draft.text)), folder)
    draft = _with_files(context, draft, folder)
    new = Edit(note_path(folder, name), None, new_text(context, name, folder, draft))
    outcome = submit(context, change_of(new, draft.reason or "", context.sources()), wait=wait)
    with after_saving():
        return with_contradiction_warning(context, _with_shadow_warning(context, outcome, folder), new.path)
    return outcome


@writing
def edit(context: Context, draft: Draft, *, propose: bool = False) -> Outcome:
    """Change the note `draft.name`. With a revision, an edit made since then is merged or the write refused."""
    draft = _checked(context, draft)
    if not draft.name:
        raise InvalidInput("A revision needs the name of its note.")
    current = find_note(context, draft.name, draft.scope)
    base = _at_revision(context, current, draft.revision) if draft.revision else current
    text = _merged(current, base.text, _revised(context, base, draft))
    return _update(context, current, text, draft, ASKED_FOR_REVIEW if propose else "")


@writing
def replace_text(context: Context, read: Note, text: str) -> Outcome:
    """Save a whole file, frontmatter included, that was edited from `read`."""
    current = find_note(context, read.name, read.scope)
    edited = parse_note(read.path, storable(context, text))
    if not edited.body:
        raise InvalidInput("The note is empty.", hint=f"To remove it, run `morrow forget {read.name}`.")
    if (fault := unreadable_field(text)) and fault != unreadable_field(read.text):
        raise InvalidInput(f"The note was not saved: {fault}.")
    if text != read.text:
        text = _dated(context, read, redescribed(read, text))
        typed = edited.cite != read.cite and not all("#" in cited for cited in edited.cite)
        text = anchored(context, read.path, read.text, text, edited.cite if typed else None)
    return _update(context, current, _merged(current, read.text, text), Draft(), "")


def _with_files(context: Context, draft: Draft, folder: str) -> Draft:
    """An agent's draft that names no file gets as cues those that its session has in hand."""
    cues = checked_cues(draft.cues or {})
    if context.is_owner or cues.files:
        return draft
    text = f"{draft.description or ''} {draft.text}"
    touched = touched_cues(context, text, draft.type or "project", scope_of(folder))
    return draft._replace(cues=cues.joined(touched).as_json())


def _update(context: Context, current: Note, text: str, draft: Draft, wait: str) -> Outcome:
    after = parse_note(current.path, text)
    if text == current.text or (after.content == current.content and not context.is_owner):
        refuse_unless_auto(context)
        last = operations.versions(context.storage.journal, current.path)
        return saved(last[0][0].id if last else "", "Already saved as", current)
    edits = (Edit(current.path, current.text, text),)
    outcome = submit(context, Change("update", edits, draft.reason or "", context.sources()), wait=wait)
    if after.body != current.body:
        with after_saving():
            return with_contradiction_warning(context, outcome, current.path)
    return outcome


def _revised(context: Context, note: Note, draft: Draft) -> str:
    if draft.cues is not None and note.verified and not context.is_owner:
        draft = draft._replace(cues=note.cues.joined(checked_cues(draft.cues)).as_json())
    edited = revise(note.text, fields_set_by(draft), body=draft.text)
    if draft.description is None:
        edited = redescribed(note, edited)
    after = parse_note(note.path, edited)
    if draft.cite is None and after.substance == note.substance:
        return note.text if after.content == note.content else edited
    text = anchored(context, note.path, note.text, edited, draft.cite)
    cited_anew = draft.cite is not None and text != edited and verdict_of(context, note).warning
    if cited_anew:
        return revise(text, {"updated": context.now()}, sources=context.sources())
    return note.text if parse_note(note.path, text).content == note.content else _dated(context, note, text)


def _dated(context: Context, old: Note, text: str) -> str:
    """`text` with today's date and source if it says something new. How a note is filed or acts leaves its age."""
    new = parse_note(old.path, text)
    dating = (*fields_that("says"), *fields_that("points"))
    if all(getattr(old, field) == getattr(new, field) for field in dating):
        return text
    return revise(text, {"updated": context.now()}, sources=context.sources())


def _checked(context: Context, draft: Draft) -> Draft:
    lines: dict[str, Any] = {}
    for field, value in draft._asdict().items():
        if field in (*FIELD_ROLES, "reason") and isinstance(value, str) and field not in _LISTS:
            if len(value) > MAX_FIELD_LENGTH:
                raise InvalidInput(
                    f"The {field} is over {MAX_FIELD_LENGTH:,} characters.", hint="Shorten it."
                )
            lines[field] = one_line(storable(context, value))
    for field in _LISTS:
        if (items := getattr(draft, field)) is not None:
            lines[field] = [items] if isinstance(items, str) else list(items)
            refuse_secrets(context, storable(context, "\n".join(lines[field])))
    if "relations" in lines:
        lines["relations"] = checked_relations([storable(context, item) for item in lines["relations"]])
    if draft.cues is not None:
        lines["cues"] = checked_cues(draft.cues).as_json()
    text = None if draft.text is None else clean_body(storable(context, draft.text).removeprefix("\ufeff"))
    if text == "":
        raise InvalidInput("The note is empty.", hint="Give the text to remember.")
    refuse_unknown_type(draft.type)
    if draft.expires and not parse_time(draft.expires):
        raise InvalidInput("The expiry is not a date.", hint="Write it as YYYY-MM-DD.")
    # Before a name is made from them: a slug would not look like a secret any more.
    refuse_secrets(context, "\n".join(filter(None, [draft.name, draft.scope, lines.get("description")])))
    name = checked_name(draft.name) if draft.name is not None else None
    return draft._replace(text=text, name=name, **lines)


def _at_revision(context: Context, current: Note, revision: str) -> Note:
    if len(revision) >= _SHORTEST_REVISION:
        if current.revision.startswith(revision[:REVISION_LENGTH]):
            return current
        for _, touch in operations.lineage(context.storage.journal, current.path):
            if touch.after.startswith(revision):
                return parse_note(current.path, context.storage.repository.text(touch.after) or "")
    raise Stale(f"{current.name} never had that revision.", hint="Read it again for its current revision.")


def _merged(current: Note, base: str, edited: str) -> str:
    if base == current.text:
        return edited
    merged = merge_note(base, current.text, edited)
    if merged is None:
        raise Stale(
            f"Your copy of {current.name} is stale: the note has changed since, in the same place.",
            hint="Read it again and repeat your edit.",
        )
    return merged


def _name_taken(context: Context, existing: Note) -> NameTaken:
    how = f"run `morrow edit {existing.name}`" if context.is_owner else "read it, then save with its revision"
    return NameTaken(
        f"A note named {existing.name} already exists in {existing.scope} scope.",
        hint=f"To change it, {how}. Or choose another name.",
    )


def _with_shadow_warning(context: Context, outcome: Outcome, folder: str) -> Outcome:
    layers = context.session_folders
    same_name = namesakes(context.storage.catalog, outcome.name, layers) if folder in layers else []
    if outcome.status == "proposed" or len(same_name) < 2:
        return outcome
    winner, loser = same_name[:2]
    return outcome._replace(
        receipt=f"{outcome.receipt} · here the {winner.scope} note hides the {loser.scope} one"
    )
