import tarfile

import pytest

from tests.sync.machines import objects_of, sync_all
from tests.world import git, names

PRIVATE = "Zanzibar Holdings"


def assert_gone(machine, *texts):
    machine.owner.close()
    for text in texts:
        assert not machine.holds(text)
    assert machine.is_clean()
    git(machine.drive, "fsck", "--strict")


def test_forget_says_that_history_keeps_the_text_and_purge_removes_it(world, owner, agent):
    agent.remember(f"{PRIVATE} is about to be bought by our client", name="rumour")
    owner.rename("rumour", "takeover")
    agent.propose(f"{PRIVATE} was bought", name="takeover")
    owner.remember("Unrelated", name="rumour")
    agent.show("takeover"), agent.search("zanzibar"), world.run("checkout")
    assert "history keeps" in world.run("forget", "takeover").stdout
    world.run("purge", "takeover", stdin="n\n", expect=1)
    assert world.holds(PRIVATE)
    assert "transcripts" in world.run("purge", "takeover", "--yes").stdout
    assert not any(world.holds(text) for text in (PRIVATE, "zanzibar", "takeover"))
    assert (names(owner.list()), owner.inbox()) == (["rumour"], [])
    owner.undo()
    assert owner.list() == []


def test_a_string_goes_from_text_names_and_messages_and_the_rest_stays(world, owner, agent):
    owner.remember(f"{PRIVATE} pays late")
    owner.remember(
        f'Invoice "{PRIVATE.upper()}" monthly\nSee [[zanzibar-holdings-pays-late]]', name="invoices"
    )
    agent.propose(f"Call {PRIVATE}")
    world.run("purge", "--text", PRIVATE, "--yes")
    assert not any(world.holds(text) for text in ("Zanzibar", "zanzibar", "ZANZIBAR"))
    first, second = owner.list()
    assert second.name.endswith("-pays-late") and f"[[{second.name}]]" in first.short_body
    assert "nowhere" in world.run("purge", "--text", PRIVATE, "--yes", expect=1).stderr


@pytest.mark.parametrize("words", [["client"], ["--text", PRIVATE]])
@pytest.mark.parametrize("offline", [False, True])
def test_other_clones_drop_it_and_keep_their_own_work(machines, remote, words, offline):
    one, two, three = machines(3)
    one.owner.remember(f"Our client is {PRIVATE}\nsecond line", name="client")
    one.agent.edit("client", f"{PRIVATE} again")
    one.owner.remember("Stays", name="stays")
    sync_all(one, two, three)
    two.owner.remember("Unsynced work", name="unsynced")
    two.owner.edit("client", f"Our client is {PRIVATE}\nedited line")
    three.owner.remember("Pushed before the purge arrived", name="meanwhile")
    three.sync()
    away = remote.rename(remote.with_name("away")) if offline else remote
    assert ("until a sync succeeds" in one.run("purge", *words, "--yes").stdout) == offline
    away.rename(remote)
    sync_all(two, one, three) if offline else sync_all(two, three, one)
    sync_all(one, two, three)
    assert PRIVATE not in objects_of(remote)
    for machine in (one, two, three):
        assert set(machine.bodies()) - {"client"} == {"stays", "unsynced", "meanwhile"}
        assert ("client" in machine.bodies()) == (words != ["client"])
        assert machine.head() == one.head()
        assert len(machine.owner.inbox()) == (0 if words == ["client"] else 1)
        assert_gone(machine, PRIVATE)


def test_a_name_can_be_used_again_after_its_purge(machines):
    one, two = machines(2)
    one.owner.remember("Old and private", name="plan")
    sync_all(one, two)
    one.run("purge", "plan", "--yes")
    one.owner.remember("New and public", name="plan")
    sync_all(one, two, *machines(1))
    assert two.bodies() == {"plan": "New and public"}


def test_a_backup_restores_drive_and_journal_and_keeps_what_was_there(world):
    world.run("remember", "Kept")
    proposal = world.json("propose", "Waiting")
    backup = world.root / "backup.tar.gz"
    world.run("backup", backup)
    world.run("remember", "Later")
    (world.root / "cut.tar.gz").write_bytes(backup.read_bytes()[:-300])
    world.run("restore", world.root / "cut.tar.gz", "--yes", expect=1)
    world.run("restore", backup, stdin="n\n", expect=1)
    assert names(world.json("list")) == ["kept", "later"]
    kept = world.json("restore", backup, "--yes")["kept"]
    assert names(world.json("list")) == ["kept"]
    assert names(world.json("--home", kept, "list")) == ["kept", "later"]
    world.run("approve", proposal["id"])


def test_a_backup_cannot_write_outside_the_home(world):
    with tarfile.open(archive := world.root / "backup.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo("../../escaped"))
    assert "not a whole Morrow backup" in world.run("restore", archive, "--yes", expect=1).stderr
    assert not list(world.root.rglob("escaped"))


@pytest.mark.parametrize("scope", ["project", "team"])
@pytest.mark.parametrize("words", [["client"], ["--text", PRIVATE]])
def test_a_team_note_is_purged_once_it_is_forgotten(world, owner, scope, words):
    owner.remember(f"Our client is {PRIVATE}", name="client", scope=scope)
    if scope == "project":
        world.run("share", "client")
    assert "Forget it first" in world.run("purge", "client", "--yes", expect=1).stderr
    owner.forget("client")
    owner.close()
    world.run("purge", *words, "--yes")
    assert not world.holds(PRIVATE)
    owner.remember("Still works")
    owner.undo()


def test_a_purge_that_could_mean_another_note_is_refused(world, owner):
    for scope in ("user", "project"):
        owner.remember(f"For the {scope}", name="plan", scope=scope)
    owner.forget("plan")
    assert "--scope" in world.run("purge", "plan", "--yes", expect=1).stderr
    owner.remember("Renamed", name="old")
    owner.rename("old", "new")
    assert "morrow purge new" in world.run("purge", "old", "--yes", expect=1).stderr
    assert names(owner.list()) == ["new", "plan"]


@pytest.mark.parametrize("words", [["client"], ["--text", PRIVATE]])
def test_importing_again_does_not_bring_back_what_was_purged(world, words):
    (store := world.root / "store").mkdir()
    (store / "client.md").write_text(f"Our client is {PRIVATE}")
    (store / "other.md").write_text("Stays")
    world.run("import", store)
    world.run("purge", *words, "--yes")
    assert "you purged it" in world.run("import", store).stderr
    (store / "other.md").unlink()
    assert "you purged it" in world.run("import", store).stderr
    assert not world.holds(PRIVATE)


def test_a_hard_linked_note_is_restored(world):
    world.run("remember", "Kept", "--scope", "user")
    (world.drive / "user/.copy").hardlink_to(world.drive / "user/kept.md")
    world.run("backup", backup := world.root / "backup.tar.gz")
    world.run("restore", backup, "--yes")
    assert (world.drive / "user/kept.md").is_file()
    assert world.is_clean()
