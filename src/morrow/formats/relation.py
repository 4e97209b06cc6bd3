"""Typed relations as notes hold them: `service:checkout -> depends_on -> tool:postgres`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from morrow.model.errors import InvalidInput

KINDS = ("service", "tool", "file", "person", "concept")
ALIAS = "alias_of"
MAX_RELATIONS = 50
MAX_NAME_LENGTH = 200


class Entity(NamedTuple):
    name: str
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.kind else self.name


class Relation(NamedTuple):
    subject: Entity
    relation: str
    target: Entity

    def __str__(self) -> str:
        return " -> ".join(map(str, self))


def parse_entity(text: str) -> Entity:
    kind, _, name = text.partition(":")
    kind = kind.strip().lower()
    return (
        Entity(" ".join(name.split()), kind)
        if kind in KINDS and name.strip()
        else Entity(" ".join(text.split()))
    )


def parse_relation(text: str) -> Relation | None:
    parts = text.split("->")
    if len(parts) != 3:
        return None
    subject, target = parse_entity(parts[0]), parse_entity(parts[2])
    relation = "_".join(parts[1].lower().replace("-", " ").split())
    named = all(
        len(end.name) <= MAX_NAME_LENGTH and re.search(r"[^\W_]", end.name) for end in (subject, target)
    )
    return Relation(subject, relation, target) if named and re.fullmatch(r"\w{1,40}", relation) else None


def checked_relations(typed: Sequence[str]) -> list[str]:
    """Each in its one spelling."""
    relations = [parse_relation(text) for text in typed if text.strip()]
    if None in relations:
        raise InvalidInput(
            "That is not a relation.",
            hint='Write it as "SUBJECT -> RELATION -> OBJECT", as in "checkout -> depends_on -> tool:postgres".',
        )
    if len(relations) > MAX_RELATIONS:
        raise InvalidInput(f"A note can hold at most {MAX_RELATIONS} relations.", hint="Split it up.")
    return list(dict.fromkeys(map(str, relations)))
