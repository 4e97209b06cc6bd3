import sqlite3
from contextlib import closing

import pytest

from morrow.search.database import FILE_NAME
from morrow.search.encoder import Encoder
from tests.model_files import default_model
from tests.search.library import document, fitting, found, one_liners, put

LONG_BODY = " ".join(f"Shelf {n} holds the spare parts for line {n}." for n in range(100))


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the real model is given as a document from here on."""
    texts, encode = [], Encoder.encode_document
    monkeypatch.setattr(
        Encoder, "encode_document", lambda self, text: texts.append(text) or encode(self, text)
    )
    return texts


def stored_chunks(tmp_path):
    with closing(sqlite3.connect(tmp_path / "index" / FILE_NAME)) as database:
        return database.execute("SELECT count(*) FROM chunks").fetchone()[0]


def test_nothing_waits_without_a_model(plain):
    plain.update(one_liners(), [], "v")
    assert plain.pending() == 0


def test_a_new_note_is_recalled_before_it_is_embedded(semantic):
    put(semantic, *one_liners())
    text = "The staging database is restored from backup each night."
    semantic.update([document("restore", text, description=text)], [], "v2")
    assert semantic.pending() == 1
    assert fitting(semantic, "when is the staging database restored?")[0] == "restore"
    assert fitting(semantic, "which port does the staging database listen on?")[0] == "staging"


def test_interrupted_embedding_carries_on_where_it_stopped(semantic):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    semantic.update(one_liners(6), [], "v")
    with pytest.raises(KeyboardInterrupt):
        semantic.embed_pending(interrupt)
    steps = []
    semantic.embed_pending(lambda done, total: steps.append((done, total)))
    assert (steps, semantic.pending()) == ([(1, 2), (2, 2)], 0)


def test_others_write_and_search_while_embedding_runs(semantic, open_index):
    other = open_index(default_model())

    def meanwhile(done, total):
        if done == 1:
            other.update([document("late", "walrus")], ["tests"], "v2")
            assert found(other, "walrus")[0] == "late"

    semantic.update(one_liners(3), [], "v")
    semantic.embed_pending(meanwhile)
    assert semantic.pending() == 0


def test_a_move_or_a_new_revision_of_the_same_text_costs_nothing(semantic):
    note = document("parts", LONG_BODY)
    put(semantic, note).update(
        [note._replace(key="b", group="user", revision="2", kind="user")], ["parts"], "v"
    )
    assert semantic.pending() == 0


def test_an_edit_embeds_only_the_chunks_that_changed(semantic, encoded):
    put(semantic, document("parts", LONG_BODY)).search("parts", ["shop"])
    encoded.clear()
    put(semantic, document("parts", LONG_BODY + " Done.", title="spares"))
    assert len(encoded) == 2


def test_vectors_of_old_texts_and_old_models_are_dropped(semantic, open_index, tmp_path):
    put(put(semantic, document("a", LONG_BODY)), document("a", "Short."))
    assert stored_chunks(tmp_path) == 2
    changed = open_index(default_model()._replace(identity="another"))
    assert changed.pending() == 1
    changed.embed_pending()
    assert stored_chunks(tmp_path) == 2
    assert found(semantic, "short") == found(changed, "short") == ["a"]
