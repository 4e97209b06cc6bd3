"""A dream writes the cues that notes lack."""

import re

from morrow.journal import deliveries
from morrow.journal.deliveries import Delivery
from tests.dream.night import converse
from tests.fakes import github_token


def commands(*cues):
    """An answer that gives every note these command cues."""
    given = {"files": [], "commands": list(cues), "errors": [], "prompts": []}
    return lambda prompt: [{"note": int(n)} | given for n in re.findall(r"^\[(\d+)\]", prompt, re.MULTILINE)]


def test_cues_apply_at_once_leave_the_note_as_it_was_and_follow_its_text(world, owner):
    world.configure(review="all")
    owner.remember("Pull requests need a label", name="labels")
    before = owner.show("labels")
    report = converse(world, cues=commands("gh pr create", "git status", f"login {github_token()}"))
    after = owner.show("labels")
    assert (after.cues.commands, report["notes_cued"], owner.inbox()) == (("gh pr create",), 1, [])
    assert (after.origin, after.updated, after.body) == (before.origin, before.updated, before.body)
    assert converse(world)["calls"] == 0
    owner.edit("labels", "Issues need a label")
    converse(world, cues=commands("gh issue create"))
    assert owner.show("labels").cues.commands == ("gh issue create",)


def test_a_dreams_cues_are_still_its_own_after_a_rename(world, owner):
    owner.remember("Pull requests need a label", name="labels")
    converse(world, cues=commands("gh pr create"))
    owner.rename("labels", "tags")
    owner.edit("tags", "Issues need a label")
    converse(world, cues=commands("gh issue create"))
    assert owner.show("tags").cues.commands == ("gh issue create",)


def test_writers_cues_are_never_taken_away(world, owner):
    owner.remember("Pull requests need a label", name="labels", cues={"commands": ["gh pr edit"]})
    assert converse(world, cues=commands("make"))["notes_cued"] == 0
    owner.edit("labels", "Pull requests need two labels")
    converse(world, cues=commands("gh pr create"))
    assert owner.show("labels").cues.commands == ("gh pr edit", "gh pr create")


def test_most_used_note_comes_first_and_undone_cues_stay_away(world, owner):
    for name in ("apples", "pears", "plums"):
        owner.remember(f"All about {name}", name=name)
    context = owner.context()
    used = Delivery(
        "s", "claude", context.project.key, context.now(), "read", {owner.show("pears").path: ""}, {}
    )
    deliveries.add(context.storage.journal, used)
    report = converse(world, cues=commands("make fruit"))
    assert "[1] pears" in report["prompts"][-1]
    owner.undo(report["id"])
    assert (converse(world)["calls"], any(owner.show("pears").cues)) == (0, False)
