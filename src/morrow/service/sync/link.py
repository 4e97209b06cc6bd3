"""A drive's link to its remote, and how the last sync went."""

import json
from pathlib import Path
from typing import NamedTuple

from morrow.files import replace_file

LINK_FILE = "sync.json"


class Link(NamedTuple):
    remote: str
    branch: str
    last_success: str = ""
    failure: str = ""
    failed_at: str = ""
    needs_login: bool = False
    # The shared state as last seen on the remote, and a digest of ours then.
    state: str = ""
    digest: str = ""


def read_link(home: Path) -> Link | None:
    """None for a drive that has no remote."""
    try:
        return Link(**json.loads((home / LINK_FILE).read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        return Link("", "", failure=f"{home / LINK_FILE} is damaged. Run `morrow sync --remote URL` again.")


def write_link(home: Path, link: Link) -> None:
    replace_file(home / LINK_FILE, json.dumps(link._asdict(), indent=1).encode())
