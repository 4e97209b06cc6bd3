"""A session's start, compaction and end."""

from morrow.formats.delivery import cut
from morrow.formats.handoff import for_model
from morrow.hosts import codex_subagents, waiting
from morrow.hosts.answer import Answer, Payload, combined
from morrow.hosts.compaction import expect_compaction, restored, track
from morrow.hosts.listening import as_listener, is_owners_session
from morrow.hosts.session_folder import record_session_folder
from morrow.model.handoff import Packet
from morrow.model.hosts import HOSTS
from morrow.model.words import counted
from morrow.service.base.background import start_detached
from morrow.service.base.context import Context
from morrow.service.delivery import handoff
from morrow.service.delivery.brief import brief, brief_changes, forget_context
from morrow.service.delivery.live_session import mark, note_host, offer_relink, set_mark
from morrow.service.dreaming.schedule import dream_if_due
from morrow.service.notes.host_memory.following import follow_hosts
from morrow.service.sharing.punctual_sync import fetch_before_brief, send_before_turn_ends
from morrow.service.sharing.sync.schedule import sync_if_due

_BRIEF = "brief"
_HELD = "held"
_ENDED = "ended"
_GOAL_BYTES = 80


def session_start(context: Context, payload: Payload) -> Answer:
    host = HOSTS[context.actor.via]
    source = payload.get("source")
    note_host(context, host.name, "fired")
    record_session_folder(host, payload, context.environment)
    follow_hosts(context)
    if source == "compact":
        return combined(restored(context, payload), waiting.news(context))
    fetch_before_brief(context)
    if source == "resume" and host.resumes_with_brief:
        given = brief_changes(context)
    else:
        forget_context(context)
        given = brief(context)
    set_mark(context, _BRIEF, _HELD)
    offer_relink(context)
    dream_if_due(context)
    sync_if_due(context)
    answers = [Answer(given.text), waiting.news(context), _earlier_job(context, payload)]
    if given.waiting:
        line = f"{counted(given.waiting, 'proposal')} waiting for your review · morrow review"
        answers.append(Answer(for_owner=(line,)))
    return combined(*answers)


def start_if_unbriefed(context: Context, payload: Payload, *, was_restored: bool) -> Answer:
    """For a host that takes its brief with the first prompt."""
    state = mark(context, _BRIEF)
    if state == _HELD:
        return Answer()
    source = "resume" if state == _ENDED or was_restored else "startup"
    return session_start(context, {**payload, "source": source})


def subagent_start(context: Context, payload: Payload) -> Answer:
    # Made in either case, so that recall knows what the subagent holds.
    given = brief(as_listener(context, payload))
    return Answer("" if codex_subagents.copies_history(payload) else given.text)


def before_compaction(context: Context, payload: Payload) -> Answer:
    if HOSTS[context.actor.via].hides_automatic_compaction and payload.get("trigger") != "manual":
        return Answer()
    expect_compaction(context, payload)
    return Answer()


def compacted(context: Context, payload: Payload) -> Answer:
    forget_context(as_listener(context, payload))
    return Answer()


def session_end(context: Context, payload: Payload) -> Answer:
    """Hosts wait about a second for this, so the handoff is made by another process."""
    if mark(context, _BRIEF) == _HELD:
        set_mark(context, _BRIEF, _ENDED)
    follow_hosts(context)
    track(context, payload)
    if context.environment.mode == "on":
        start_detached(context, "handoff", at_most_every=0)
    # A turn that the model's failure broke off has had no end of its own.
    send_before_turn_ends(context, hurried=HOSTS[context.actor.via].hurries_session_end)
    return Answer()


def _earlier_job(context: Context, payload: Payload) -> Answer:
    """The job that the owner passed to this session, or else a word about one that another host left."""
    is_owners = is_owners_session(context, payload)
    if packet := handoff.take_offer(context, starting=is_owners):
        return Answer(for_model(packet), (f"Resumed the job of {packet.host} session {packet.session}",))
    if is_owners and payload.get("source") != "resume" and (left := handoff.unfinished_elsewhere(context)):
        command = f"{HOSTS[context.actor.via].chat_command} resume"
        return Answer(for_owner=(f"{HOSTS[left.host].title} left a job unfinished{_goal(left)} · {command}",))
    return Answer()


def _goal(packet: Packet) -> str:
    goals = [" ".join(item.text.split()) for item in packet.items if item.section == "goal"]
    return f': "{cut(goals[0], _GOAL_BYTES)}"' if goals else ""
