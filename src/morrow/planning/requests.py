"""Plain requests to remember that no agent acted on. No model is needed to find them."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from morrow.formats.note import describe, shorten
from morrow.model.names import slug
from morrow.model.note import Source
from morrow.planning.evidence import QUOTE_LENGTH
from morrow.planning.lessons import MAX_LESSON_LENGTH, dated
from morrow.planning.plan import Lesson, Rank
from morrow.transcripts.session import SessionFile, Turn

SHORTEST_FACT = 12

_LATER = "(?: for (?:next time|later|the future|future sessions))?"
# A whole sentence: "I remember that…" and "do you remember that…" ask for nothing. With no fact, the one before.
_REQUEST = re.compile(
    rf"(?i)(?:(?:please|and|also|ok|okay),? ){{0,2}}remember"
    rf"(?: (?:this|that){_LATER}(?:,? please)?[.!]?|{_LATER}(?:,? that |(?: this)?{_LATER}: ?)(?P<fact>.+))"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z]|(?:please |also |and )?remember)")
_QUOTED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def unsaved_requests(
    session: SessionFile, turns: Iterable[Turn], after: int, mask: Callable[[str], str]
) -> tuple[list[Lesson], int]:
    """Each "remember that…" past turn `after` that no use of Morrow followed, and the number of turns."""
    unsaved: list[Lesson] = []
    latest: list[Lesson] = []
    number = 0
    for number, turn in enumerate(turns, 1):
        if turn.role == "human":
            unsaved += latest
            asks = number > after and "remember" in turn.text.lower()
            latest = list(_requested(session, number, turn._replace(text=mask(turn.text)))) if asks else []
        elif turn.memory and not turn.failed and re.search("save|propose|remember", turn.tool + turn.command):
            latest = []
    return unsaved + latest, number


def _requested(session: SessionFile, number: int, turn: Turn) -> Iterator[Lesson]:
    time = turn.time or session.started
    for fact, said in _facts(_QUOTED.sub("", turn.text)):
        if SHORTEST_FACT <= len(fact) <= MAX_LESSON_LENGTH and fact[-1] != "?":
            quote = shorten(said, QUOTE_LENGTH)
            text = dated(fact, time)
            sources = (Source(session.host, session.id, time, quote, str(number)),)
            reason = f"You said: “{quote}”, and nothing was saved."
            yield Lesson(slug(text), text, describe(text), "project", "project", sources, reason, Rank.LESSON)


def _facts(prompt: str) -> Iterator[tuple[str, str]]:
    """What is to be remembered, and the words that asked for it."""
    for line in prompt.split("\n"):
        for previous, sentence in pairwise(["", *_SENTENCE_END.split(line.strip())]):
            if request := _REQUEST.fullmatch(sentence):
                fact = request["fact"]
                yield (fact, sentence) if fact else (previous, f"{previous} {sentence}")
