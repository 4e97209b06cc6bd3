"""An operation as a commit message, and back."""

from typing import cast, get_args

from morrow.formats.note import one_line
from morrow.model.change import Actor, Role
from morrow.model.history import Operation, OperationKind


def write_message(
    operation: Operation, machine: str, base: str = "", machine_name: str = "", purges: str = ""
) -> str:
    """The summary and trailers. `base` is the commit that the change was made against, if not the parent."""
    trailers = {
        "Operation": operation.id,
        "Kind": operation.kind,
        "Actor": operation.actor.role,
        "Source": operation.actor.via,
        "Session": operation.actor.session,
        "Project": operation.project,
        "Proposal": operation.proposal,
        "Batch": operation.batch,
        "Undoes": " ".join(operation.undoes),
        "Team": " ".join(operation.team_versions),
        "Machine": machine,
        "Machine-Name": machine_name,
        "Base": base,
        "Purges": purges,
    }
    # On one line each, no text can start a trailer of its own.
    lines = [f"Morrow-{key}: {one_line(value)}" for key, value in trailers.items() if value]
    return "\n".join([one_line(operation.summary), "", *lines, ""])


def read_message(message: str, time: str, machine: str) -> tuple[Operation, str] | None:
    """The operation as `machine` sees it, and its base; None for a commit that Morrow did not make."""
    trailers = trailers_of(message)
    kind, role = trailers.get("Kind"), trailers.get("Actor")
    if "Operation" not in trailers or kind not in get_args(OperationKind) or role not in get_args(Role):
        return None
    operation = Operation(
        id=trailers["Operation"],
        kind=cast(OperationKind, kind),
        summary=message.partition("\n\n")[0],
        actor=Actor(cast(Role, role), trailers.get("Source", ""), trailers.get("Session", "")),
        time=time,
        project=trailers.get("Project", ""),
        proposal=trailers.get("Proposal", ""),
        batch=trailers.get("Batch", ""),
        undoes=tuple(trailers.get("Undoes", "").split()),
        synced=trailers.get("Machine") != machine,
        team_versions=tuple(trailers.get("Team", "").split()),
    )
    return operation, trailers.get("Base", "")


def trailers_of(message: str) -> dict[str, str]:
    """Morrow's trailers, by their keys without the prefix."""
    lines = message.partition("\n\n")[2].split("\n")
    pairs = (line.partition(": ") for line in lines if line.startswith("Morrow-"))
    return {key.removeprefix("Morrow-"): value for key, _, value in pairs}
