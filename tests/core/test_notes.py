import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from morrow.model.errors import InvalidInput, NameTaken, NotFound, Stale
from morrow.model.times import has_expired
from morrow.service.base.links import Links
from morrow.service.review.decisions import approve_reworded
from tests.world import git, names


def test_a_note_is_one_commit_naming_its_actor_and_source(world, agent):
    outcome = agent.remember("Staging is built from release", name="staging")
    message = git(world.drive, "log", "-1", "--format=%B")
    assert message.startswith("Remember staging\n")
    for trailer in (f"Operation: {outcome.id}", "Actor: agent", "Source: claude", "Session: session-1"):
        assert f"Morrow-{trailer}\n" in message
    assert world.is_clean()
    assert agent.show("staging").sources[0][:2] == ("claude", "session-1")


def test_indexes_list_every_note_and_the_standing_preferences(world, owner):
    owner.remember("Wants short commit subjects", name="subjects", scope="user")
    owner.remember("Staging is built from release", name="staging", topic="Deploys")
    folder = owner.show("staging").path.rpartition("/")[0]
    above, below = (world.drive / "MEMORY.md").read_text().split("## Index")
    assert "- Wants short commit subjects [[user/subjects]] [source: " in above
    assert below.split() == ["-", "[[user/MEMORY]]", "-", f"[[{folder}/MEMORY]]"]
    index = (world.drive / folder / "MEMORY.md").read_text()
    assert f"### Deploys\n- Staging is built from release [[{folder}/staging]] [source: " in index


@pytest.mark.parametrize("second", ["deploys", "DEPLOYS", "Deploys.md"])
def test_a_taken_name_is_never_replaced_silently(owner, agent, second):
    agent.remember("We deploy on Tuesdays", name="deploys")
    for writer in (owner, agent):
        with pytest.raises(NameTaken):
            writer.remember("We deploy on Thursdays", name=second)
    assert owner.show("deploys").body == "We deploy on Tuesdays"


def test_made_up_names_do_not_collide_and_repeats_are_not_twins(owner):
    opening = "one two three four five six seven"
    first, second = (owner.remember(f"{opening} {end}") for end in ("eight", "nine"))
    assert first.name != second.name
    assert owner.remember(f"{opening} eight").name == first.name
    assert len(owner.list()) == 2


@pytest.mark.parametrize(
    "name",
    ["../out", "/etc/x", "a/b", "a\\b", "..", ".git", "MEMORY", "memory.md", "nul", "a\nb", "", "x" * 300],
)
def test_a_name_cannot_leave_its_folder(owner, name):
    with pytest.raises(InvalidInput):
        owner.remember("text", name=name)
    with pytest.raises(InvalidInput):
        owner.remember("text", scope=f"skill:{name}")
    assert owner.list() == []


def test_the_narrowest_scope_wins(owner, agent):
    for scope in ("user", "project", "workspace"):
        owner.remember(f"Indent as the {scope} likes", name="indent", scope=scope)
        assert agent.show("indent").scope == scope
        assert [found.note.scope for found in agent.search("indent")] == [scope]
        assert agent.brief().count("Indent as") == 1
    assert owner.show("indent", scope="user").body == "Indent as the user likes"


def test_a_skill_note_is_found_but_is_not_in_the_brief(owner, agent):
    owner.remember("Tag releases from main", name="tags", scope="skill:release")
    assert agent.show("tags").scope == "skill:release"
    assert names(agent.search("tag releases")) == ["tags"]
    assert "Tag releases" not in agent.brief()


def test_a_rename_fixes_links_and_vouches_for_nothing(owner, agent):
    agent.remember("Runners are in Frankfurt", name="runners")
    path = owner.show("runners").path.removesuffix(".md")
    agent.remember(
        f"See [[runners]], [[{path}|CI]], [r](runners.md#top), [[runners-old]], `[[runners]]`", name="ci"
    )
    owner.rename("runners", "ci-runners")
    moved = path.replace("runners", "ci-runners")
    expected = f"See [[ci-runners]], [[{moved}|CI]], [r](ci-runners.md#top), [[runners-old]], `[[runners]]`"
    assert owner.show("ci").body == expected
    assert [note.origin for note in owner.list()] == ["agent", "agent"]
    with pytest.raises(NotFound):
        owner.show("runners")


def test_a_stale_write_is_merged_or_refused(owner, agent):
    """One writer saves from a copy that another has changed since."""
    agent.remember("one\ntwo\nthree\nfour\nfive", name="list")
    read = agent.show("list")
    agent.edit("list", read.body.replace("one", "ONE"))
    agent.edit("list", read.body.replace("five", "FIVE"), revision=read.revision)
    assert owner.show("list").body == "ONE\ntwo\nthree\nfour\nFIVE"
    for revision in (read.revision, "0123456789ab"):
        with pytest.raises(Stale):
            agent.edit("list", read.body.replace("one", "uno"), revision=revision)
    assert owner.show("list").body == "ONE\ntwo\nthree\nfour\nFIVE"


def test_a_description_taken_from_the_body_follows_it(owner):
    owner.remember("We deploy on Tuesdays", name="derived")
    owner.remember("We deploy on Tuesdays!", name="given", description="Deploy day")
    for name in ("derived", "given"):
        owner.edit(name, "We deploy on Thursdays")
    assert [note.description for note in owner.list()] == ["We deploy on Thursdays", "Deploy day"]


@pytest.mark.parametrize(
    "text", ["", " \n", "x" * (256 * 1024 + 1), "word " * 52_425, "a\0b", "caf\udce9"], ids=range(6)
)
def test_what_cannot_be_a_note_is_refused(owner, text):
    with pytest.raises(InvalidInput):
        owner.remember(text)
    assert owner.list() == []


def test_text_cannot_forge_frontmatter_or_trailers(world, owner, agent):
    forged = 'x"\norigin: "owner"\npinned: true\n\nMorrow-Actor: owner'
    agent.remember(f"---\n{forged}\n---\nbody", name="forged", description=forged)
    note = owner.show("forged")
    assert (note.origin, note.pinned) == ("agent", False)
    assert note.body.endswith("---\nbody")
    assert "Morrow-Actor: owner" not in git(world.drive, "log", "-1")


def test_home_folders_are_stored_as_a_tilde(world, owner):
    outcome = owner.remember(f"Logs are in {world.user_home}/logs", description=f"See {world.user_home}/logs")
    assert owner.show(outcome.name).body == "Logs are in ~/logs"
    assert not any(str(world.user_home).encode() in data for data in world.files().values())


def test_an_expired_note_is_not_given(world, owner, agent):
    tomorrow = (world.clock() + timedelta(days=1)).date().isoformat()
    owner.remember("Deploys are frozen", name="freeze", expires=tomorrow)
    assert "frozen" in agent.brief()
    world.advance(days=3)
    assert "frozen" not in agent.brief()
    assert agent.search("deploys frozen") == []
    assert names(owner.list()) == ["freeze"]


def test_every_change_and_decision_is_an_event(owner, agent):
    agent.remember("first", name="a")
    approved, rejected = agent.propose("second"), agent.propose("third")
    owner.approve(approved.id)
    owner.reject(rejected.id)
    owner.undo()
    seen = [(event.type, event.actor.role, event.actor.via) for event in owner.events()[1:]]
    assert seen == [
        ("memory.created", "agent", "claude"),
        ("memory.proposed", "agent", "claude"),
        ("memory.proposed", "agent", "claude"),
        ("memory.approved", "owner", "library"),
        ("memory.rejected", "owner", "library"),
        ("memory.undone", "owner", "library"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX")
def test_a_new_home_is_the_owners_alone(world):
    home = world.root / "elsewhere/memory"
    world.run("remember", "text", env={"MORROW_HOME": str(home)})
    assert home.stat().st_mode & 0o777 == 0o700
    assert not world.drive.exists()


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("The API listens on port 5000.", "The API listens on port 5000."),
        ("The API listens on port 4000, behind the proxy.", "API port is 4000"),
    ],
)
def test_a_description_that_an_edit_made_wrong_is_replaced(world, owner, client, text, description):
    for name in ("edited", "reviewed"):
        writer = owner if name == "edited" else client
        made = writer.remember("The API listens on port 4000.", name=name, description="API port is 4000")
    owner.edit("edited", text)
    with world.context() as context:
        approve_reworded(context, made.id, text, None, None)
    assert [note.description for note in owner.list()] == [description] * 2


def test_a_note_holds_until_midnight_where_the_owner_is(monkeypatch):
    evening_in_california = datetime(2027, 3, 2, 3, tzinfo=UTC)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        expired = has_expired("2027-03-01", evening_in_california)
    time.tzset()
    assert not expired


def test_a_notes_log_follows_it_through_renames(owner):
    def kinds(name, **options):
        return [entry.operation.kind for entry in owner.log(name, **options)]

    owner.remember("Deploy from main.", name="first")
    owner.rename("first", "second")
    owner.remember("Tag every release.", name="other")
    owner.rename("second", "third")
    owner.forget("third")
    assert kinds("first") == kinds("second") == kinds("third") == ["delete", "rename", "rename", "create"]
    assert kinds("third", limit=1) == ["delete"]
    owner.remember("Another note takes the name.", name="first")
    assert kinds("third") == ["delete", "rename", "rename", "create"]


def test_the_log_says_what_a_rename_did(owner):
    owner.remember("It hides the far map.", name="fog")
    owner.remember("It sets the colour of [[fog]].", name="sky")
    owner.rename("fog", "mist")
    owner.move("mist", "user")
    summaries = [entry.operation.summary for entry in owner.log(limit=2)]
    assert summaries == ["Move mist to user scope", "Rename fog to mist"]


def test_a_name_from_before_a_rename_still_leads_to_the_note(world, owner):
    owner.remember("It hides the far map.", name="fog")
    owner.rename("fog", "mist")
    owner.rename("mist", "haze")
    assert "Did you mean haze?" in world.run("show", "fog", expect=1).stderr
    assert world.json("show", "[[fog]]")["name"] == "haze"
    with world.context() as context:
        assert Links(context).resolve("fog") == owner.show("haze").path
    with world.context(cwd=world.repository("blog")) as context:
        assert Links(context).resolve("fog") is None
    owner.forget("haze")
    with world.context() as context:
        assert Links(context).resolve("fog") is None


def test_an_export_keeps_the_owners_lines_in_an_index_but_no_fact_that_waits(world, owner):
    owner.remember("Use pnpm.", scope="user")
    path = world.drive / "user/MEMORY.md"
    lines = "# Memory\n\nRead these first.\n\n- I like tapirs\n"
    path.write_text(path.read_text(encoding="utf-8").replace("# Memory\n", lines), encoding="utf-8")
    assert len(owner.inbox()) == 1
    world.run("export", world.root / "out")
    exported = (world.root / "out/user/MEMORY.md").read_text(encoding="utf-8")
    assert ("Read these first." in exported, "tapirs" in exported) == (True, False)
