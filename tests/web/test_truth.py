"""What the page says is true, of what real hosts, dreams and remotes did."""

import threading

from playwright.sync_api import expect

from morrow.service.sharing.sync.run import sync
from tests.dream import night
from tests.hosts.sessions import save, session
from tests.rig.run import needs_hosts
from tests.sync.git_server import GitServer
from tests.sync.machines import Machine
from tests.web.browsing import button, card, click, go, last_receipt, typing, visit, watched_tab
from tests.web.running import running
from tests.world import git, names


def test_sync_over_http_with_a_login_is_followed_to_its_conflicts(world, page, owner):
    git(world.root, "init", "-q", "--bare", "-b", "main", "remote.git")
    world.configure(auto_sync=False)
    git(world.root, "config", "--global", "credential.helper", "store")
    stored_login = world.user_home / ".git-credentials"
    other = Machine(world, "other")
    with GitServer(world.root / "remote.git") as server, other.owner:
        server.login = "ann:sesame"
        stored_login.write_text(server.url.replace("//", "//ann:sesame@").rpartition("/")[0] + "\n", "utf-8")
        for name in ("staging", "backups"):
            owner.remember(f"The {name} host is one", name=name)
        with world.context() as context:
            sync(context, server.url)
        other.sync(server.url)
        go(page, "Overview")
        tile = page.locator(".tile", has_text="Sync")
        expect(tile).to_contain_text("In step")
        owner.edit("staging", text="The staging host is two")
        owner.edit("backups", text="The backups host is two")
        expect(tile).to_contain_text("not sent yet")
        other.owner.edit("staging", text="The staging host is three")
        other.owner.forget("backups")
        other.sync()

        go_on = threading.Event()
        server.fault = lambda request: None if go_on.wait(30) else "cut before"
        click(tile, "Sync now")
        expect(last_receipt(page)).to_contain_text("Syncing…")
        go(page, "Memory")
        expect(page.locator(".note-row")).to_have_count(2)
        go_on.set()
        expect(last_receipt(page)).to_contain_text("Synced: ")

        server.login = "ann:changed"
        go(page, "Overview")
        click(tile, "Sync now")
        expect(tile.locator(".finding.red")).to_contain_text("Log in")
        expect(tile).not_to_contain_text("In step")
    go(page, "Inbox")
    expect(card(page, "staging").locator(".titles > div")).to_contain_text(["Written on", "Written on"])
    expect(card(page, "staging").get_by_text("(this machine)")).to_have_count(1)
    expect(card(page, "backups").locator(".titles")).to_contain_text("Deleted on")
    page.keyboard.press("*")
    expect(button(page.locator(".bar"), "Approve")).to_have_count(0)
    offered = card(page, "staging").locator(".line.ins").last.inner_text()
    click(card(page, "staging"), "Take")
    expect(page.get_by_role("article")).to_have_count(1)
    assert offered.endswith(owner.show("staging").body)


def test_the_choice_between_two_notes_names_the_one_that_stays(page, owner):
    owner.remember("Use pnpm, not npm", name="pnpm")
    owner.remember("Use bun instead of pnpm", name="bun")
    go(page, "Inbox")
    expect(button(card(page, "bun"), "Keep both")).to_be_visible()
    click(card(page, "bun"), "Keep only bun")
    expect(last_receipt(page)).to_contain_text("Approved")
    assert names(owner.list()) == ["bun"]


def test_a_tab_says_when_morrow_ui_has_ended_and_its_draft_waits_in_the_next(world, browser, owner):
    owner.remember("Deploy on Tuesday", name="deploys")
    words = ["ui", "--no-open", "--json"]
    first = running(words, world.root / "first.log")
    with watched_tab(browser, first.__enter__()["url"], may_disconnect=True) as page:
        try:
            visit(page, "note?name=deploys")
            click(page, "Edit")
            typing(page).fill("Deploy on Friday")
        finally:
            first.__exit__(None, None, None)
        expect(page.locator("#offline")).to_contain_text("does not answer")
        with running(words, world.root / "second.log") as started:
            expect(page.locator("#offline")).to_contain_text("signed out")
            page.reload()
            expect(page.locator("main")).to_contain_text("Open the link that morrow ui printed")
            expect(page.get_by_label("Token")).to_have_count(0)
            page.context.new_page().goto(started["url"])
            expect(typing(page)).to_have_value("Deploy on Friday")


def test_a_scripted_models_dream_is_traced_to_its_turn_and_taken_back(world, page, owner):
    rule = f"Never write outside {world.user_home}/scratch, " + "not even for a moment, " * 12 + "thanks"
    night.session(world, "s1", night.said("Where may I write?"), rule, night.said("Noted."))
    report = night.converse(
        world,
        lessons=[
            night.lesson(
                "Never write outside the scratch folder", rule.replace(str(world.user_home), "~").upper()
            )
        ],
    )
    assert report["proposed"], report["dropped"]
    page.get_by_text("Show in its session").click()
    expect(page.locator(".turns dd")).to_contain_text(["Where may I write?", "thanks", "Noted."])
    expect(page.locator(".turns mark")).to_contain_text("not even for a moment")
    visit(page, "dreams?id=0000000000")
    expect(page.locator("main")).to_contain_text("There is no dream")
    page.get_by_role("navigation", name="Dreams").get_by_role("link").click()
    click(page, "Undo this dream")
    expect(page.locator(".stack header .chip")).to_have_text("Undone")
    expect(button(page, "Undo this dream")).to_have_count(0)
    assert owner.inbox() == []


@needs_hosts
def test_a_real_hosts_proposal_is_approved_and_its_recall_is_shown_beside_its_cause(world, page, owner):
    world.run("setup", "claude", "--yes")
    owner.remember("Run the zebra check before anything is listed. " * 20, name="zebra")
    visit(page, "note?name=zebra")
    click(page, "Change cues")
    page.get_by_label("Commands").fill("ls stripes")
    click(page, "Save")
    expect(page.locator("aside code")).to_have_text("ls stripes")
    preference = save("Answers should be limericks", name="limericks", scope="user")
    session(world, "claude", "Look at the folder", {"shell": "ls stripes"}, preference)
    go(page, "Inbox")
    click(card(page, "limericks"), "Approve")
    expect(last_receipt(page)).to_contain_text("Approved")
    assert "limericks" in names(owner.list())

    go(page, "Sessions")
    page.get_by_label("Find a session").fill("zebra folder")
    expect(page.get_by_role("navigation", name="Sessions")).to_contain_text("Look at the folder")
    recall = page.locator(".timeline > li", has=page.locator(".cause"))
    expect(recall.locator(".cause")).to_contain_text("ls stripes")
    recall.locator("summary .name").first.click()
    for label, pressed in (("Wrong", "Wrong"), ("Mute", "Muted")):
        click(recall, label)
        expect(recall.get_by_role("button", name=pressed, pressed=True)).to_be_visible()
    expect(recall.locator("pre")).to_be_visible()
    page.keyboard.press("u")
    expect(last_receipt(page)).to_contain_text("Unmuted")
    go(page, "Overview")
    expect(page.locator(".tile", has_text="as you marked them").locator("strong")).to_have_text("1")
    expect(page.locator(".tile", has_text="by you").first.locator("strong")).to_have_text("0")
