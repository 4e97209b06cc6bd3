"""Where a job stands, read from its transcript without a model."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from morrow.formats.delivery import cut, size
from morrow.model.handoff import Item, Section
from morrow.safety.flags import flags
from morrow.transcripts.chat_syntax import parse_request
from morrow.transcripts.outcomes import was_refused
from morrow.transcripts.session import Turn

MESSAGE_BYTES = 1_200
LINE_BYTES = 300

_MOST = {"instructions": 40, "decisions": 6, "files": 30, "failing": 5, "next": 5}
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?=\D)|\n")
_DECISION = re.compile(
    r"(?i)\b(?:decided|decision|chose|opted|settled on|go(?:ing)? with|went with|switch(?:ed|ing) to|instead of"
    r"|rather than|root cause|(?:I|we)(?:'ll| will) (?:use|keep))\b"
)
_NEXT = re.compile(r"(?i)\b(?:next|remain(?:s|ing)|to-?do|still (?:needs?|ha(?:s|ve) to|to do)|left to)\b")
_LIST_ITEM = re.compile(r"\s*(?:[-*]|\d{1,2}[.)])\s+")
_ERROR = re.compile(r"(?i)error|fail|fatal|not found|no such|denied")
_EXIT_CODE = re.compile(r"(?i)exit code:? -?\d+>?$")
_ASSENT = re.compile(
    r"(?i)(?:y|yes|ok(?:ay)?|go(?: on| ahead)?|continue|proceed|thanks?(?: you)?|hi|hello)[.! ]*"
)

Numbered = tuple[int, Turn]
# Masks texts as one conversation: a password may be the bare reply to a question.
Mask = Callable[[Sequence[str]], list[str]]


def working_state(turns: Iterable[Turn], root: str, mask: Mask) -> list[Item]:
    """The handoff's items, each from a turn that was masked before it was cut."""
    state = _State()
    for number, turn in enumerate(_masked(turns, mask), 1):
        state.take(number, turn)
    found: dict[Section, list[tuple[int, str]]] = {
        "goal": state.goal,
        "instructions": list(state.instructions),
        "decisions": list(state.decisions),
        "files": [(n, path.removeprefix(root + os.sep)) for path, n in state.files.items()],
        "failing": [(n, _failure(turn)) for n, turn in state.failing.values()],
        "next": _next_steps(*state.last_words) if state.last_words else [],
    }
    items = []
    for section, texts in found.items():
        by_human = section in ("goal", "instructions")
        for number, text in texts[-_MOST.get(section, 1) :]:
            # What an agent or a tool wrote may repeat an injected order.
            if by_human or not flags(text):
                shown = _ends(text) if by_human else cut(text, LINE_BYTES)
                items.append(Item(section, shown, f"turn {number}"))
    return items


def _masked(turns: Iterable[Turn], mask: Mask) -> Iterator[Turn]:
    """The turns, masked together. What a tool printed is of use only if it failed."""
    kept = [turn._replace(text="") if turn.role == "tool" and not turn.failed else turn for turn in turns]
    masked = iter(mask([text for turn in kept for text in (turn.command, turn.text, *turn.files) if text]))
    for turn in kept:
        command, text, *files = (
            next(masked) if text else "" for text in (turn.command, turn.text, *turn.files)
        )
        yield turn._replace(command=command, text=text, files=tuple(files))


class _State:
    def __init__(self) -> None:
        self.goal: list[tuple[int, str]] = []
        self.instructions: deque[tuple[int, str]] = deque(maxlen=_MOST["instructions"])
        self.decisions: deque[tuple[int, str]] = deque(maxlen=_MOST["decisions"])
        self.files: dict[str, int] = {}
        self.failing: dict[str, Numbered] = {}
        self.last_words: Numbered | None = None

    def take(self, number: int, turn: Turn) -> None:
        if turn.role == "human":
            if not (_ASSENT.fullmatch(turn.text) or parse_request(turn.text)):
                (self.instructions if self.goal else self.goal).append((number, turn.text))
        elif turn.role == "agent":
            self.last_words = number, turn
            self.decisions.extend((number, s) for s in _sentences(turn.text) if _DECISION.search(s))
        elif not (turn.memory or was_refused(turn)):
            for path in turn.files:
                self.files.pop(path, None)
                self.files[path] = number
            self.failing.pop(turn.command, None)
            if turn.command and turn.failed:
                self.failing[turn.command] = number, turn


def _sentences(text: str) -> list[str]:
    """The sentences outside code fences."""
    prose = "\n".join(text.split("```")[::2])
    return [sentence.strip() for sentence in _SENTENCE_END.split(prose) if sentence.strip()]


def _next_steps(number: int, turn: Turn) -> list[tuple[int, str]]:
    """Sentences that look ahead, with a list that follows one; failing that, the agent's last sentence."""
    steps: list[str] = []
    text = turn.text
    in_list = False
    for line in filter(str.strip, text.split("\n")):
        if in_list and (bullet := _LIST_ITEM.match(line)):
            steps.append(line[bullet.end() :])
        else:
            ahead = list(filter(_NEXT.search, _sentences(line)))
            steps += [s for s in ahead if not (s.startswith("#") or s.rstrip("*").endswith(":"))]
            in_list = bool(ahead)
    return [
        (number, step)
        for step in steps[: _MOST["next"]] or [s for s in _sentences(text)[-1:] if s.count(" ") > 2]
    ]


def _failure(turn: Turn) -> str:
    lines = [line.strip() for line in turn.text.split("\n") if line.strip()]
    output = [line for line in lines if not _EXIT_CODE.search(line)]
    telling = list(filter(_ERROR.search, lines)) or output or lines or [""]
    return f"{cut(turn.command, LINE_BYTES // 2)} → {telling[-1]}"


def _ends(text: str) -> str:
    """A long message's start and end, which is where it says what it wants: the rest is mostly pasted."""
    if size(text) <= MESSAGE_BYTES:
        return text
    return f"{cut(text, MESSAGE_BYTES // 2)} [cut] {cut(text[::-1], MESSAGE_BYTES // 2)[::-1]}"
