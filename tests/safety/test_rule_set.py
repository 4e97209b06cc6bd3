"""The hints that put off loading the rule set never hide one of its matches."""

import json
import random
import re
from re import _parser as parser

import kingfisher_sdk
import pytest

from morrow.safety import rule_set
from morrow.safety.view import View
from tests import fakes
from tests.safety import hints


@pytest.fixture(scope="module")
def rules(rule_cache):
    return kingfisher_sdk.Rules(cache_dir=rule_cache)


def example(sequence, pick):
    """A random string that follows a parsed pattern."""
    return "".join(example_step(operator, argument, pick) for operator, argument in sequence)


def example_step(operator, argument, pick):
    if operator is parser.SUBPATTERN:
        return example(argument[3], pick)
    if operator is parser.BRANCH:
        return example(pick.choice(argument[1]), pick)
    if operator in hints.REPEATS:
        count = min(argument[0] + pick.choice([0, 0, 1, 9]), argument[1])
        return "".join(example(argument[2], pick) for _ in range(count))
    if operator is parser.AT:
        return ""
    return chr(argument) if operator is parser.LITERAL else pick.choice(accepted(operator, argument))


def accepted(operator, argument, _seen={}):  # noqa: B006
    key = repr((operator, argument))
    if key not in _seen:
        step = re._compiler.compile(parser.SubPattern(parser.State(), [(operator, argument)]))
        _seen[key] = [letter for letter in hints.ASCII if step.match(letter)]
    return _seen[key]


def test_the_hints_are_those_of_the_installed_rule_set(rules):
    stored = json.loads(rule_set.HINTS.read_text(encoding="utf-8"))
    assert stored == hints.derive(rules), "Run `python -m tests.safety.hints`."


def test_whatever_the_rule_set_finds_passes_the_hints_and_is_found(rules, scanner):
    pick, library, fired = random.Random(0), kingfisher_sdk.Scanner(rules), set()
    for name, pattern in hints.patterns(rules).items():
        parsed = parser.parse(pattern)
        for _ in range(8):
            text = example(parsed, pick)
            # An example need not have the word boundaries that its rule asks for.
            if re.search(pattern, text, re.ASCII):
                assert rule_set.could_match(text), name
                assert rule_set.could_match(f"é ß {text.upper()}"), name
            found = [finding.secret for finding in library.scan(text) if finding.visible]
            assert rule_set.could_match(text) or not found, name
            if View(text).text == text and found and '"' not in found[0]:
                fired.add(name)
                assert scanner.find(text) or name.split(".")[1].startswith(("curl-", "generic-")), name
    assert len(fired) > len(rules) / 2


def test_the_rule_set_knows_only_the_ascii_letters_cases(rules):
    library, line = kingfisher_sdk.Scanner(rules), f'_token = "00{fakes.random_text(40)}"'
    assert library.scan(f"OKTA{line}".encode())
    assert not library.scan(f"O\N{KELVIN SIGN}TA{line}".encode())


def test_ordinary_notes_do_not_need_the_rule_set():
    assert not rule_set.could_match(
        "session: 3f2b8c1e-77aa-4c1d-9e0b-5d6f7a8b9c0d\nThe client keeps its token and key in storage."
        " Check with curl -s https://example.org/health, then tell @ana. Fixed in " + "5e1a" * 10
    )


def test_another_release_of_the_rule_set_is_always_consulted(tmp_path, monkeypatch):
    stale = tmp_path / "hints.json"
    stale.write_text('{"version": "0.0.1", "hints": []}', encoding="utf-8")
    monkeypatch.setattr(rule_set, "HINTS", stale)
    monkeypatch.setattr(rule_set, "_hints", rule_set._hints.__wrapped__)
    assert rule_set.could_match("Deploys are frozen on Fridays")


def test_no_scanned_text_reaches_the_cache(scanner, rule_cache, rules):
    token = fakes.github_token()
    assert scanner.find(token)
    files = list(rule_cache.iterdir())
    assert files
    assert not any(token.encode() in path.read_bytes() for path in files)
