"""Whether the note that a prompt needs is found, and whether the prompt hook delivers it or stays quiet."""

from collections.abc import Iterator
from pathlib import Path

from common import share
from contenders import Contender

TOP_3 = "Needed note in the top 3"
DELIVERED = "Delivered by the prompt hook"
QUIET = "Quiet when none is needed"
# Several chunks of one note may lead a peer's results.
_ASKED_FOR = 20


def measure_recall(contender: Contender, prompts: list[dict]) -> Iterator[tuple[str, str]]:
    """Rows and their cells."""
    needy = [prompt for prompt in prompts if prompt["needs"]]
    if hasattr(contender, "search"):
        found = [
            contender.search(prompt["folder"], prompt["prompt"], _ASKED_FOR).output[:3] for prompt in needy
        ]
        yield TOP_3, share(list(map(_is_met, needy, found)))
    if hasattr(contender, "deliver"):
        given = [contender.deliver(prompt["folder"], prompt["prompt"]) for prompt in needy]
        yield DELIVERED, share(list(map(_is_met, needy, given)))
        others = [prompt for prompt in prompts if not prompt["needs"]]
        yield QUIET, share([not contender.deliver(prompt["folder"], prompt["prompt"]) for prompt in others])


def _is_met(prompt: dict, names: list[str]) -> bool:
    return {Path(file).stem for file in prompt["needs"]} <= set(names)
