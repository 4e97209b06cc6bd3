"""A process that lives on reads only what changed, and must still answer as a new one would."""

import random
from contextlib import closing

from morrow.catalog import Catalog
from morrow.search.index import Index
from tests.model_files import default_model
from tests.search.library import NOTES, document, one_liners, put


def test_a_long_lived_reader_ranks_like_a_new_one_after_each_change(tmp_path):
    chance, texts = random.Random(0), list(NOTES.values())
    model = default_model()

    def open_index():
        return closing(Index(tmp_path, model))

    with open_index() as reader, open_index() as writer:
        put(writer, *one_liners())
        for step in range(20):
            gone = [f"n{chance.randrange(step + 1)}"] if chance.random() < 0.3 else []
            new = document(f"n{step}", chance.choice(texts), group=chance.choice(["shop", "other"]))
            writer.update([new], gone, "v")
            if chance.random() < 0.6:
                writer.embed_pending()
            query = chance.choice(texts)
            hits = reader.search(query, ["shop"])
            assert hits
            with open_index() as fresh:
                assert hits == fresh.search(query, ["shop"])
            assert reader.has_pending() == bool(writer.pending())


def test_documents_on_both_sides_of_a_block_of_ids_are_found_and_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("morrow.search.index.BLOCK_IDS", 4)
    with closing(Index(tmp_path, None)) as index:
        index.update([document(f"n{number}", "A kettle") for number in range(10)], [], "v")
        index.update([document("n2", "A teapot")], ["n5", "n9"], "v")
        found = {hit.key for hit in index.search("kettle", ["shop"])}
        assert found == {"n0", "n1", "n3", "n4", "n6", "n7", "n8"}
        assert [hit.key for hit in index.search("teapot", ["shop"])] == ["n2"]


def test_the_catalog_names_its_own_changes_only_while_no_other_process_writes(tmp_path):
    ours, theirs = Catalog(tmp_path), Catalog(tmp_path)
    with closing(ours.db), closing(theirs.db):
        version, paths = ours.changes(since="")
        assert paths is None
        ours.remove("user/a.md")
        ours.set_head("second")
        assert ours.changes(since=version) == ("second", {"user/a.md"})
        assert ours.changes(since=version) == ("second", None)
        theirs.set_head("third")
        assert ours.changes(since="second") == ("third", None)
