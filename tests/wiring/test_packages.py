"""The plugin and the extension work by themselves, and add nothing to what `setup` wired."""

import pytest

from tests.hosts.hooks import note
from tests.hosts.sessions import save, session
from tests.rig.run import needs_hosts
from tests.wiring.packages import ROOT, package_files

FACT = "Releases are cut from the walrus branch"
INSTALL = {
    "claude": f"claude plugin marketplace add '{ROOT}' && claude plugin install morrow@morrow",
    "codex": f"codex plugin marketplace add '{ROOT}' && codex plugin add morrow@morrow",
    "gemini": f"gemini extensions install '{ROOT}/plugins/gemini' --consent",
}


def test_packages_are_current():
    """If not, run `python -m tests.wiring.packages`."""
    expected = package_files()
    assert {name: (ROOT / name).read_text(encoding="utf-8") for name in expected} == expected


@needs_hosts
@pytest.mark.parametrize("host", INSTALL)
def test_package_works_alone_and_delivers_once_beside_setup(world, host):
    note(world, FACT)
    installed = session(world, host, argv=["sh", "-c", INSTALL[host]])
    assert installed.exit_code == 0, installed.stderr

    server = "plugin_morrow_morrow" if host == "claude" else "morrow"
    saving = save("Invoices use the heron template", name="invoices") | {"mcp": [server, "memory_save"]}
    allowed = [f"--allowedTools=mcp__{server}"] if host == "claude" else []
    assert session(world, host, "hello", saving, args=allowed).main_requests[0].text.count(FACT) == 1
    assert world.json("show", "invoices")["sources"][0]["host"] == host

    world.run("setup", host, "--yes")
    assert session(world, host, "hello").main_requests[0].text.count(FACT) == 1
