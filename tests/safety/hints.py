"""Derives src/morrow/safety/hints.json from the installed rule set: `python -m tests.safety.hints`.

A hint is something that every match of a rule must hold, read off the rule's parsed pattern.
"""

import json
import re
from collections import defaultdict
from re import _parser as parser

import kingfisher_sdk

from morrow.safety.rule_set import HINTS, is_secret

MOST_WORDS = 40
LONG_RUN = 60
WIDEST_GAP = 300
MOST_CHOICES = 50_000
REPEATS = (parser.MAX_REPEAT, parser.MIN_REPEAT)
ASCII = [chr(code) for code in range(128)]
BYTES = {chr(code) for code in range(256)}
CATEGORIES = {parser.CATEGORY_DIGIT: r"\d", parser.CATEGORY_WORD: r"\w", parser.CATEGORY_SPACE: r"\s"}


def patterns(rules):
    """Each rule's pattern in Python's syntax, without case flags: hints are matched in folded text."""
    details = [rules.detail(rule["id"]) for rule in rules.metadata()]
    # A rule that is tied to a file name never applies to a text.
    return {
        rule["id"]: translate(rule["detection_regex"])
        for rule in details
        if not rule["path"] and is_secret(rule["id"], visible=rule["visible"])
    }


def translate(pattern):
    pattern = pattern.replace("(?i)", "").replace(r"\z", r"\Z").replace("[:alnum:]", "a-zA-Z0-9")
    assert not re.search(r"\[:\w+:\]|\\[pP]\{|\\x\{", pattern), f"Python would misread {pattern}"
    return pattern


def letters(operator, argument):
    """The folded characters that one step accepts, or None if that is not known."""
    if operator is parser.LITERAL:
        return {chr(argument).casefold()} if argument < 128 else None
    if operator is parser.RANGE:
        return (
            {chr(code).casefold() for code in range(argument[0], argument[1] + 1)}
            if argument[1] < 128
            else None
        )
    if operator is parser.CATEGORY and argument in CATEGORIES:
        return {letter.casefold() for letter in ASCII if re.match(CATEGORIES[argument], letter, re.ASCII)}
    if operator is parser.IN and argument[0][0] is parser.NEGATE:
        barred = letters(operator, argument[1:])
        # Barring a letter in one case leaves the other, which folds to it.
        return barred and BYTES - {letter for letter in barred if not letter.isalpha()}
    if operator is parser.IN or (operator is parser.SUBPATTERN and len(argument[3]) == 1):
        parts = [letters(*part) for part in (argument if operator is parser.IN else argument[3])]
        return None if None in parts else set().union(*parts)
    return None


def flatten(sequence, *, boundaries=False):
    for operator, argument in sequence:
        if operator is parser.SUBPATTERN:
            yield from flatten(argument[3], boundaries=boundaries)
        elif operator is not parser.AT or (boundaries and argument is parser.AT_BOUNDARY):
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


def variants(sequence):
    """`sequence` once for each long option of its branches, since each has words and a run of its own."""
    steps = list(flatten(sequence, boundaries=True))
    for index, (operator, argument) in enumerate(steps):
        if operator is parser.BRANCH and any(run(option)[0] > 8 for option in argument[1]):
            for option in argument[1]:
                yield from variants([*steps[:index], *option, *steps[index + 1 :]])
            return
    yield steps


def alphabet(sequence):
    """The folded characters that `sequence` can match, or None if that is not known."""
    parts = []
    for operator, argument in flatten(sequence):
        if operator is parser.BRANCH:
            parts += map(alphabet, argument[1])
        else:
            parts.append(alphabet(argument[2]) if operator in REPEATS else letters(operator, argument))
    return None if None in parts else set().union(*parts)


def class_pattern(characters):
    if not "".join(characters).isascii():
        return f"[^{re.escape(''.join(sorted(BYTES - characters)))}]" if characters != BYTES else "."
    written = "".join(sorted(characters))
    for span in ("0123456789", "abcdefghijklmnopqrstuvwxyz", "abcdef"):
        written = written.replace(span, f"{span[0]}\x80{span[-1]}")
    return re.escape(written) if len(written) == 1 else "[" + re.escape(written).replace("\x80", "-") + "]"


def loosened(step):
    """A step as a piece that accepts all it does: a pattern, and the least and most times that it repeats."""
    if step[0] is parser.AT:
        return r"\b", 1, 1
    least, most = parser.SubPattern(parser.State(), [step]).getwidth()
    if step[0] is parser.BRANCH and most > 1 and all(map(is_fixed, step[1][1])):
        options = {shape(list(map(loosened, flatten(option)))) for option in step[1][1]}
        return f"(?:{'|'.join(sorted(options))})", 1, 1
    if (spelled := spellings([step])) and "" not in spelled and most > 1:
        return f"(?:{'|'.join(map(re.escape, sorted(spelled)))})", 1, 1
    return class_pattern(alphabet([step]) or BYTES), least, most


def is_fixed(sequence):
    return all(letters(*step) for step in flatten(sequence))


def stretches(steps):
    """Runs of pieces that every match holds, cut wherever a search could backtrack far."""
    stretch, choices = [], 1
    for pattern, least, most in map(loosened, steps):
        if not stretch:
            stretch = [(pattern, least, least)] if least else []
        elif most - least > WIDEST_GAP or (choices := choices * (most - least + 1)) > MOST_CHOICES:
            edge = [(pattern, least, least)] if least else []
            yield stretch + edge
            stretch, choices = edge, 1
        else:
            stretch.append((pattern, least, most))
    yield stretch


def shape(stretch):
    """The stretch as a pattern, without what its end may leave out."""
    while stretch and not stretch[-1][1]:
        stretch = stretch[:-1]
    counts = [(least, most) for _, least, most in stretch[:-1]] + [
        (least, least) for _, least, _ in stretch[-1:]
    ]
    return "".join(
        pattern + ("" if least == most == 1 else f"{{{least}}}" if least == most else f"{{{least},{most}}}")
        for (pattern, _, _), (least, most) in zip(stretch, counts, strict=True)
    )


def derive(rules):
    hints = defaultdict(set)
    for pattern in patterns(rules).values():
        for steps in variants(parser.parse(pattern)):
            shapes = [shape(stretch) for stretch in stretches(steps)]
            # A long run is the quickest thing to rule out.
            length, characters = run(steps)
            first = [f"{class_pattern(characters)}{{{length}}}"] if length > LONG_RUN else []
            unbroken = length if "".join(characters).isalnum() else 0
            hints[unbroken, tuple(dict.fromkeys(filter(None, first + shapes)))] |= words(steps)
    return {
        "version": kingfisher_sdk.__version__,
        "hints": sorted([length, sorted(chosen), list(shapes)] for (length, shapes), chosen in hints.items()),
    }


if __name__ == "__main__":
    derived = derive(kingfisher_sdk.Rules())
    rows = ",\n".join(json.dumps(hint) for hint in derived["hints"])
    HINTS.write_text(f'{{"version": "{derived["version"]}", "hints": [\n{rows}\n]}}\n', encoding="utf-8")
