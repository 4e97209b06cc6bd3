"""A packet of working state that lets a long job resume."""

from typing import Literal, NamedTuple

Section = Literal["goal", "instructions", "added", "decisions", "files", "failing", "next"]


class Item(NamedTuple):
    section: Section
    text: str
    trace: str
    """Where it comes from: a turn of the transcript as `morrow sessions show` counts them, or a time."""


class Packet(NamedTuple):
    session: str
    host: str
    time: str
    items: tuple[Item, ...] = ()
    left_out: int = 0
