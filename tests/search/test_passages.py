from hypothesis import given, settings
from hypothesis import strategies as st

from morrow.search.passages import CHUNK_BYTES, PASSAGE_BYTES, best_passage, split_chunks

PIECES = ["word ", "End. ", "\n", "\n\n- ", "長い文。", "x" * 500, "🙂" * 150, "İ", " "]
BODIES = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


@settings(derandomize=True, deadline=None)
@given(BODIES)
def test_chunks_cover_the_body_and_keep_to_their_size(body):
    chunks = [body[start:end] for start, end in split_chunks(body)]
    assert "".join(chunks) == body
    assert all(0 < len(chunk.encode()) <= CHUNK_BYTES for chunk in chunks)


@settings(derandomize=True, deadline=None)
@given(BODIES, BODIES)
def test_a_passage_is_a_short_quote_that_holds_the_term(before, after):
    body = f"{before}\n\nWalrus here.\n\n{after}"
    passage = best_passage(body, {"walrus": 1.0})
    assert "Walrus" in passage
    assert passage in body
    assert len(passage.encode()) <= PASSAGE_BYTES


def test_a_passage_does_not_start_inside_a_wrapped_sentence():
    body = "Nothing here. " * 40 + "Never restart\nthe walrus by hand."
    assert best_passage(body, {"walrus": 1.0}) == "Never restart\nthe walrus by hand."


def test_without_a_term_the_passage_is_the_opening():
    assert best_passage("First things first. " + "Then more. " * 90, {}).startswith("First things first.")


def test_a_blank_line_ends_a_sentence_whatever_follows():
    assert best_passage("x" * 300 + "\n" * 250_000 + "walrus", {"walrus": 1.0}).endswith("walrus")
    assert best_passage("x " * 190 + "\n\n" + "walrus " * 9, {"walrus": 1.0}) == ("walrus " * 9).strip()
