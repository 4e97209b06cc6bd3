"""Which of many words a text holds, found in one pass. They decide which rules are worth running."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick


class Cues:
    def __init__(self, words: Iterable[str]) -> None:
        distinct = set(words)
        self._in_any_text = distinct & {""}
        self._automaton = AhoCorasick(sorted(distinct - {""}))

    def found_in(self, text: str) -> set[str]:
        return self._in_any_text.union(self._automaton.find_matches_as_strings(text, overlapping=True))
