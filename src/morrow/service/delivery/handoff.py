"""Handoffs: a session gets its own back after compaction, another only what the owner saw and passed on."""

from datetime import timedelta
from itertools import islice
from pathlib import Path

from morrow.database import transaction
from morrow.formats.delivery import size
from morrow.formats.handoff import fitted
from morrow.journal import handoffs, marks
from morrow.journal.handoffs import NEXT_SESSION, OfferStatus, Tracked
from morrow.model.errors import InvalidInput, MorrowError, NotAllowed, NotFound
from morrow.model.handoff import Item, Packet
from morrow.model.hosts import HOSTS
from morrow.model.times import time_text
from morrow.service.base.context import Context
from morrow.service.delivery.jobs import has_work_left, is_a_job
from morrow.service.write.use_case import reading
from morrow.stores.folders import opencode_databases

KEPT_DAYS = 14
OFFER_DAYS = 1
ADDITION_BYTES = 1_000
LISTED = 10
_TURN = "turn"
_OPEN = "open"


def track_session(context: Context, transcript: str) -> None:
    """Note that the transcript has grown. A session that is killed can still be resumed from this."""
    if (session := context.actor.session) and context.environment.mode == "on":
        transcript = transcript or _shared_transcript(context, context.actor.via)
        tracked = Tracked(session, context.actor.via, context.project.key, context.now(), transcript, 1)
        handoffs.track(context.storage.journal, tracked)


def note_turn(context: Context, *, is_open: bool) -> None:
    """Record that a turn opens or closes. One that never closes was cut off, as by a usage limit."""
    marks.put(context.storage.journal, context.actor.session, _TURN, _OPEN if is_open else "")


def unfinished_elsewhere(context: Context) -> Packet | None:
    """The project's latest job, if another host left it unfinished within a day and no session took it up."""
    since = _days_ago(context, OFFER_DAYS)
    recent = [t for t in _tracked(context) if t.time >= since and t.session != context.actor.session][:LISTED]
    # Reading a transcript is slow, and most owners use one host.
    if all(tracked.host == context.actor.via for tracked in recent):
        return None
    latest = next(filter(is_a_job, (_packet(context, tracked) for tracked in recent)), None)
    if latest is None or latest.host == context.actor.via:
        return None
    was_cut_off = marks.get(context.storage.journal, latest.session, _TURN) == _OPEN
    return latest if was_cut_off or has_work_left(latest) else None


def own_packet(context: Context) -> Packet | None:
    return next((_packet(context, t) for t in _tracked(context) if t.session == context.actor.session), None)


@reading
def packets(context: Context, prefix: str = "", *, most: int = LISTED) -> list[Packet]:
    """The latest handoffs of this project's other sessions, or of those whose id starts with `prefix`."""
    context.require_owner("read another session's handoff")
    others = (
        t for t in _tracked(context) if t.session.startswith(prefix) and t.session != context.actor.session
    )
    found = (_packet(context, tracked) for tracked in others)
    return list(islice((packet for packet in found if packet.items and (prefix or is_a_job(packet))), most))


@reading
def find_packet(context: Context, prefix: str = "") -> Packet:
    found = packets(context, prefix, most=2 if prefix else 1)
    if len(found) > 1:
        raise InvalidInput(f"Several sessions start with {prefix}.", hint="Give more of the id.")
    if not found:
        raise NotFound(
            f"This project has no handoff{f' from {prefix[:40]!r}' if prefix else ''}.",
            hint=f"`morrow handoff list` shows those of the last {KEPT_DAYS} days.",
        )
    return found[0]


@reading
def offer(context: Context, packet: Packet, status: OfferStatus = "accepted") -> None:
    """Keep the packet as the owner saw it: for their own session, or from a terminal for the next one."""
    context.require_owner("pass a handoff on")
    receiver = context.actor.session or NEXT_SESSION
    handoffs.put_offer(context.storage.journal, context.project.key, receiver, status, context.now(), packet)


@reading
def accept_shown(context: Context) -> Packet:
    packet = _standing_offer(context, context.actor.session, "shown")
    if packet is None:
        raise NotFound("No handoff has been shown here.", hint="`/morrow resume` shows the latest.")
    offer(context, packet)
    return packet


def take_offer(context: Context, *, starting: bool) -> Packet | None:
    """What the owner passed to this session. Only one session takes it."""
    journal, session, project = context.storage.journal, context.actor.session, context.project.key
    receivers = [session] if session else []
    if starting:
        receivers.append(NEXT_SESSION)
    with transaction(journal):
        for receiver in receivers:
            if packet := _standing_offer(context, receiver, "accepted"):
                handoffs.drop_offer(journal, project, receiver)
                handoffs.put_offer(journal, project, session, "taken", context.now(), packet)
                return packet
    return None


@reading
def add_to_handoff(context: Context, text: str) -> str:
    """Add the agent's own words to its session's handoff, and return the reply."""
    from morrow.safety.flags import flags
    from morrow.service.base.screen import screened_text
    from morrow.service.write.door import refuse_unless_auto

    if context.actor.role != "agent":
        raise NotAllowed("Only an agent in a connected host adds to a handoff.", hint="Save a note instead.")
    refuse_unless_auto(context)
    text = screened_text(context, text).strip()
    if not 0 < size(text) <= ADDITION_BYTES:
        raise InvalidInput(
            f"An addition takes 1 to {ADDITION_BYTES:,} bytes.", hint="Add one point at a time."
        )
    if found := flags(text):
        raise NotAllowed(f"A handoff takes no flagged text ({found[0]}).", hint="Tell the owner instead.")
    # Gemini CLI tells neither its shell nor its MCP servers the session.
    same_host = (tracked.session for tracked in _tracked(context) if tracked.host == context.actor.via)
    session = context.actor.session or next(same_host, "")
    if not session:
        raise NotFound("No session is known here.", hint="Ask the owner to run `morrow doctor`.")
    track_session(context.acting_as(context.actor._replace(session=session)), "")
    handoffs.add(context.storage.journal, session, context.now(), text)
    return "Added to this session's handoff. It comes back after compaction, and is not a note."


def keep_in_background(context: Context) -> None:
    for tracked in _tracked(context)[:LISTED]:
        _packet(context, tracked)


def _tracked(context: Context) -> list[Tracked]:
    handoffs.expire(context.storage.journal, _days_ago(context, KEPT_DAYS))
    return handoffs.of_project(context.storage.journal, context.project.key)


def _standing_offer(context: Context, receiver: str, status: OfferStatus) -> Packet | None:
    since = _days_ago(context, OFFER_DAYS)
    return handoffs.offer(context.storage.journal, context.project.key, receiver, status, since)


def _packet(context: Context, tracked: Tracked) -> Packet:
    journal = context.storage.journal
    if tracked.due and (items := _from_transcript(context, tracked)) is not None:
        handoffs.put_items(journal, tracked, items)
    items = handoffs.items(journal, tracked.session)
    if earlier := handoffs.offer(journal, tracked.project, tracked.session, "taken"):
        items = _continued(earlier, items)
    return fitted(Packet(tracked.session, tracked.host, tracked.time, tuple(items)))


def _continued(earlier: Packet, items: list[Item]) -> list[Item]:
    """A resumed job keeps its goal and what was settled. Its failures and next steps are this session's."""
    carried = [
        item._replace(trace=item.trace if " of " in item.trace else f"{item.trace} of {earlier.session}")
        for item in earlier.items
        if item.section not in ("failing", "next")
    ]
    return carried + [i._replace(section="instructions") if i.section == "goal" else i for i in items]


def _from_transcript(context: Context, tracked: Tracked) -> list[Item] | None:
    """The session's working state; None when the transcript cannot be read, so that the last packet stands."""
    from morrow.safety.homes import contract_homes
    from morrow.transcripts.read import open_session, read_turns
    from morrow.transcripts.session import Skipped
    from morrow.transcripts.working_state import working_state

    user_home = context.environment.user_home
    path = Path(tracked.transcript or _shared_transcript(context, tracked.host))
    if not path.is_file():
        return None
    try:
        turns = read_turns(open_session(path, tracked.session), Skipped())
        items = working_state(turns, str(context.project.root), context.scanner.mask_exchange)
    except MorrowError:
        return None
    return [item._replace(text=contract_homes(item.text, user_home)) for item in items]


def _shared_transcript(context: Context, host: str) -> str:
    """The database that OpenCode last wrote to; "" for a host that names its transcripts."""
    if host not in HOSTS or not HOSTS[host].shares_one_transcript:
        return ""
    databases = opencode_databases(context.environment.variables, context.environment.user_home)
    return str(max(databases, key=_last_written, default=""))


def _last_written(database: Path) -> float:
    files = (database, database.with_name(f"{database.name}-wal"))
    return max((file.stat().st_mtime for file in files if file.exists()), default=0)


def _days_ago(context: Context, days: int) -> str:
    return time_text(context.clock() - timedelta(days=days))
