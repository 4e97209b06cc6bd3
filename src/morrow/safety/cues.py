"""Which of many words a text holds, found in one pass. They decide which rules are worth running."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick

_STRETCH = 4_096
_LONGEST_CUE = 40
# No rule looks further from its cue.
_REACH = 1_024
# The blanks that may part "is" from a value on the next line.
_PAST_LINE = 4


class CueWords:
    def __init__(self, words: Iterable[str]) -> None:
        distinct = set(words)
        self._in_any_text = distinct & {""}
        self._automaton = AhoCorasick(sorted(distinct - {""}))

    def found_in(self, text: str) -> set[str]:
        return self._in_any_text.union(self._automaton.find_matches_as_strings(text, overlapping=True))


class CuedText:
    """Where in a text its cues are, roughly, so that a rule need not read all of a long one."""

    def __init__(self, cues: CueWords, text: str) -> None:
        self._text = text
        self._stretches: dict[str, list[int]] = {}
        for start in range(0, len(text), _STRETCH):
            for word in cues.found_in(text[start : start + _STRETCH + _LONGEST_CUE]):
                self._stretches.setdefault(word, []).append(start)
        self.words = set(self._stretches)

    def spans_around(self, words: Iterable[str]) -> list[tuple[int, int]]:
        """The parts of the text that are within reach of one of `words`, in order and apart."""
        spans: list[tuple[int, int]] = []
        for stretch in sorted({start for word in words for start in self._stretches.get(word, ())}):
            start = max(stretch - _REACH, 0)
            if spans and start <= spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, stretch + _STRETCH + _REACH))
        return spans

    def lines_around(self, words: Iterable[str]) -> list[tuple[int, int]]:
        """As `spans_around`, but no more than the lines that hold one of `words`."""
        text = self._text
        spans: list[tuple[int, int]] = []
        for place in sorted(place for word in words for place in self._places(word)):
            earliest = max(place - _REACH, 0)
            start = text.rfind("\n", earliest, place) + 1 or earliest
            newline = text.find("\n", place, place + _REACH)
            if spans and start <= spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, place + _REACH if newline < 0 else newline + _PAST_LINE))
        return spans

    def _places(self, word: str) -> Iterator[int]:
        for stretch in self._stretches.get(word, ()):
            place = stretch - 1
            while (place := self._text.find(word, place + 1, stretch + _STRETCH + _LONGEST_CUE)) >= 0:
                yield place
