"""Properties of the edits that keep a file's layout."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from morrow.hosts.wiring import json_text
from morrow.hosts.wiring.commands import command_line, words_of

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

keys = st.sampled_from(["a", "b", "é", '"}', ""])
values = st.recursive(
    st.none() | st.integers(2, 4) | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
tables = st.dictionaries(keys, values, max_size=4)
layouts = st.fixed_dictionaries(
    {
        "indent": st.sampled_from([None, 0, 2, 4, "\t"]),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" , ", " : ")]),
        "ensure_ascii": st.booleans(),
    }
)


@seeded
@given(tables, tables, layouts)
def test_patched_json_holds_the_new_value(old, new, layout):
    assert json.loads(json_text.patched(json.dumps(old, **layout), old, new)) == new


@seeded
@given(tables, st.lists(values, max_size=3), values, layouts)
def test_adding_to_json_and_taking_it_out_restores_the_text(table, items, added, layout):
    old, new = table | {"list": items}, table | {"list": [*items, "added"], "added": added}
    text = json.dumps(old, **layout)
    assert json_text.patched(json_text.patched(text, old, new), new, old) == text


@seeded
@given(st.lists(st.text("ab é'’\"$&;#", min_size=1), min_size=1), st.sampled_from(["posix", "powershell"]))
def test_a_command_line_reads_back_as_its_words(words, shell):
    assert words_of(command_line(words, shell)) == words
