"""Derives src/morrow/safety/hints.json from the installed rule set: `python -m tests.safety.hints`.

A hint is something that every match of a rule must hold, read off the rule's parsed pattern.
"""

import json
import re
from collections import defaultdict
from re import _parser as parser

import kingfisher_sdk

from morrow.safety.rule_set import HINTS

MOST_WORDS = 40
REPEATS = (parser.MAX_REPEAT, parser.MIN_REPEAT)
ASCII = [chr(code) for code in range(128)]
CATEGORIES = {parser.CATEGORY_DIGIT: r"\d", parser.CATEGORY_WORD: r"\w", parser.CATEGORY_SPACE: r"\s"}


def patterns(rules):
    """Each rule's pattern in Python's syntax, without case flags: hints are matched in folded text."""
    details = [rules.detail(rule["id"]) for rule in rules.metadata()]
    # A rule that is tied to a file name never applies to a text.
    return {rule["id"]: translate(rule["detection_regex"]) for rule in details if not rule["path"]}


def translate(pattern):
    pattern = pattern.replace("(?i)", "").replace(r"\z", r"\Z").replace("[:alnum:]", "a-zA-Z0-9")
    assert not re.search(r"\[:\w+:\]|\\[pP]\{|\\x\{", pattern), f"Python would misread {pattern}"
    return pattern


def letters(operator, argument):
    """The folded characters that one step accepts, or None if it is no plain ASCII class."""
    if operator is parser.LITERAL:
        return {chr(argument).casefold()} if argument < 128 else None
    if operator is parser.RANGE:
        return (
            {chr(code).casefold() for code in range(argument[0], argument[1] + 1)}
            if argument[1] < 128
            else None
        )
    if operator is parser.CATEGORY and argument in CATEGORIES:
        return {letter.casefold() for letter in ASCII if re.match(CATEGORIES[argument], letter)}
    if operator is parser.IN or (operator is parser.SUBPATTERN and len(argument[3]) == 1):
        parts = [letters(*part) for part in (argument if operator is parser.IN else argument[3])]
        return None if None in parts else set().union(*parts)
    return None


def flatten(sequence):
    for operator, argument in sequence:
        if operator is parser.SUBPATTERN:
            yield from flatten(argument[3])
        elif operator is not parser.AT:
            yield operator, argument


def spellings(sequence):
    """Every string that `sequence` matches, or None if there are many."""
    found = {""}
    for operator, argument in flatten(sequence):
        if operator is parser.BRANCH:
            options = [spellings(option) for option in argument[1]]
        elif operator in REPEATS:
            options = (
                [spellings(list(argument[2]) * n) for n in range(argument[0], argument[1] + 1)]
                if argument[1] < 3
                else [None]
            )
        else:
            step = letters(operator, argument)
            options = [step if step and len(step) < 5 else None]
        if None in options:
            return None
        found = {head + tail for head in found for option in options for tail in option}
        if len(found) > MOST_WORDS:
            return None
    return found


def words(sequence):
    """Words of which every match holds one; the longer the shortest, the better."""
    steps = list(flatten(sequence))
    choices = [{""}]
    for start, (operator, argument) in enumerate(steps):
        if operator is parser.BRANCH:
            choices.append(set().union(*map(words, argument[1])))
        elif operator in REPEATS and argument[0]:
            choices.append(words(argument[2]))
        for end in range(start + 1, len(steps) + 1):
            if not (spelled := spellings(steps[start:end])):
                break
            choices.append(spelled)
    return max(choices, key=lambda choice: (min(9, *map(len, choice)), -len(choice), min(map(len, choice))))


def run(sequence):
    """The length and characters of a run that every match holds."""
    choices = [(0, set())]
    for operator, argument in flatten(sequence):
        if operator is parser.BRANCH:
            lengths, classes = zip(*map(run, argument[1]), strict=True)
            choices.append((min(lengths), set().union(*classes)))
        elif operator in REPEATS and argument[0]:
            step = letters(*argument[2][0]) if len(argument[2]) == 1 else None
            choices.append((argument[0], step) if step else run(argument[2]))
    return max(choices, key=lambda choice: choice[0])


def stray_letter(sequence, chosen):
    """For a rule without a run, a character that it needs besides its words, such as the @ of a URL."""
    needed = [chr(code).casefold() for operator, code in flatten(sequence) if operator is parser.LITERAL]
    stray = [letter for letter in needed if letter not in "".join(chosen)]
    return (1, {stray[-1]}) if stray else (0, set())


def run_pattern(length, characters):
    written = "".join(sorted(characters))
    for span in ("0123456789", "abcdefghijklmnopqrstuvwxyz", "abcdef"):
        written = written.replace(span, f"{span[0]}\x80{span[-1]}")
    return "[" + re.escape(written).replace("\x80", "-") + f"]{{{length}}}" if length else ""


def variants(sequence):
    """`sequence` once for each long option of its branches, since each has words and a run of its own."""
    steps = list(flatten(sequence))
    for index, (operator, argument) in enumerate(steps):
        if operator is parser.BRANCH and any(run(option)[0] > 8 for option in argument[1]):
            for option in argument[1]:
                yield from variants([*steps[:index], *option, *steps[index + 1 :]])
            return
    yield steps


def lead(steps, needed):
    """What stands right before the run, as a pattern. It makes up for words as common as "s."."""
    index = next((at for at, step in enumerate(steps) if step[0] in REPEATS and run([step]) == needed), 0)
    if not index or len(steps[index][1][2]) != 1 or not letters(*steps[index][1][2][0]):
        return ""
    spelled = next(filter(None, (spellings(steps[start:index]) for start in range(index))), None)
    return f"(?:{'|'.join(map(re.escape, sorted(spelled)))})" if spelled else ""


def derive(rules):
    hints = defaultdict(set)
    for pattern in patterns(rules).values():
        for steps in variants(parser.parse(pattern)):
            chosen = words(steps)
            needed = run(steps) if run(steps)[0] else stray_letter(steps, chosen)
            key = (lead(steps, needed) if min(map(len, chosen)) < 5 else "") + run_pattern(*needed)
            # A word that holds another adds nothing.
            kept = hints[key] | chosen
            hints[key] = {a for a in kept if not any(b in a for b in kept - {a})}
    return {
        "version": kingfisher_sdk.__version__,
        "hints": [[key, sorted(hints[key])] for key in sorted(hints)],
    }


if __name__ == "__main__":
    derived = derive(kingfisher_sdk.Rules())
    rows = ",\n".join(json.dumps(hint) for hint in derived["hints"])
    HINTS.write_text(f'{{"version": "{derived["version"]}", "hints": [\n{rows}\n]}}\n', encoding="utf-8")
