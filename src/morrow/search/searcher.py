"""One search from start to end. The corpus stays in memory between searches."""

import sqlite3
from collections.abc import Collection

from morrow.model.words import well_formed
from morrow.search.corpus import Corpus
from morrow.search.database import reading
from morrow.search.document import Hit
from morrow.search.encoder import load_encoder
from morrow.search.gate import Fit, Gate
from morrow.search.keywords import KeywordMatch, match_keywords
from morrow.search.meaning import Meaning
from morrow.search.model import ModelFiles, ModelUnavailable
from morrow.search.passages import best_passage
from morrow.search.query import KEYWORD_CHARACTERS, MEANING_CHARACTERS, condense, is_nonsense
from morrow.search.ranking import rank
from morrow.search.space import read_space


class Searcher:
    def __init__(self, database: sqlite3.Connection, model: ModelFiles | None) -> None:
        self._database = database
        self._model = model
        self._corpus: Corpus | None = None
        self._generation = -1

    def search(
        self, query: str, groups: list[str], kinds: Collection[str], exclude: Collection[str], limit: int
    ) -> list[Hit]:
        query = well_formed(condense(query, KEYWORD_CHARACTERS))
        with reading(self._database):
            corpus = self._current_corpus(groups)
            keywords = match_keywords(self._database, corpus, query)
            if not keywords.asked:
                return []
            meaning = self._meaning_of(condense(query, MEANING_CHARACTERS), corpus)
            if meaning and not keywords.terms and is_nonsense(query, meaning.token_count):
                return []
            ranked = rank(corpus, corpus.allowed(kinds, exclude), keywords, meaning, limit)
            verdicts = Gate(corpus, keywords).judge(ranked, limit)
            return [self._hit(verdict, corpus, keywords) for verdict in verdicts]

    def _current_corpus(self, groups: list[str]) -> Corpus:
        (generation,) = self._database.execute("SELECT generation FROM state").fetchone()
        # A corpus that fails to catch up is not kept half done.
        corpus = self._corpus
        self._corpus = None
        if corpus is None or corpus.groups != groups:
            corpus = Corpus(groups, self._model.identity if self._model else "")
            self._generation = -1
        if self._generation != generation:
            corpus.catch_up(self._database)
        self._corpus, self._generation = corpus, generation
        return corpus

    def _meaning_of(self, query: str, corpus: Corpus) -> Meaning | None:
        if self._model is None or not corpus.embedded.any():
            return None
        try:
            encoder = load_encoder(self._model)
        except ModelUnavailable:
            return None  # Keywords still work, and `Index.model_fault` tells the owner.
        space = read_space(self._database, self._model.identity)
        if space is None or not encoder.can_read(query):
            return None
        return Meaning(self._database, corpus, encoder.encode_query(query), space)

    def _hit(self, verdict: Fit, corpus: Corpus, keywords: KeywordMatch) -> Hit:
        entry = verdict.entry
        document_id = int(corpus.ids[entry.place])
        (body,) = self._database.execute("SELECT body FROM texts WHERE id = ?", (document_id,)).fetchone()
        start, end = entry.match.span if entry.match else (0, 0)
        weights = keywords.weights_at(entry.place)
        passage = best_passage(body[start:end] or body, weights)
        explain = entry.parts | {"confidence": verdict.confidence}
        return Hit(corpus.keys[entry.place], entry.score, passage, verdict.fits, explain, tuple(weights))
