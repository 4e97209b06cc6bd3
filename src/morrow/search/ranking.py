"""Orders the documents of some groups for a query."""

import json
import math
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection

from morrow.search.document import Hit
from morrow.search.postings import read_postings
from morrow.search.words import count_terms


def rank(
    database: sqlite3.Connection,
    query: str,
    groups: list[str],
    kinds: Collection[str],
    exclude: Collection[str],
    limit: int,
) -> list[Hit]:
    rows = {
        row[0]: row[1:]
        for row in database.execute(
            "SELECT id, key, kind, length FROM documents WHERE group_name IN (SELECT value FROM json_each(?))",
            (json.dumps(groups),),
        )
    }
    if not rows:
        return []
    mean = sum(row[2] for row in rows.values()) / len(rows) or 1
    terms = list(count_terms(query[:4000]))
    scores: defaultdict[int, float] = defaultdict(float)
    matched: Counter[int] = Counter()
    for _, blob in read_postings(database, groups, terms):
        entries = array("Q", blob)
        rarity = math.log(1 + (len(rows) - len(entries) + 0.5) / (len(entries) + 0.5))
        for entry in entries:
            count = 3 * (entry >> 8 & 255) + (entry & 255)
            scores[entry >> 16] += rarity * count / (count + 0.3 + 0.9 * rows[entry >> 16][2] / mean)
            matched[entry >> 16] += 1
    allowed = [n for n in scores if rows[n][0] not in exclude and (not kinds or rows[n][1] in kinds)]
    hits = []
    for number in sorted(allowed, key=lambda n: -scores[n])[:limit]:
        (body,) = database.execute("SELECT body FROM texts WHERE id = ?", (number,)).fetchone()
        score = scores[number]
        hits.append(
            Hit(
                rows[number][0],
                score,
                body[:400].strip(),
                matched[number] >= 0.4 * len(terms),
                {"keywords": score},
            )
        )
    return hits
