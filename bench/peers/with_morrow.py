"""Morrow's library, timed as the peers' are: `python with_morrow.py FOLDER_OF_PROJECTS`."""

import sys
from functools import cache
from pathlib import Path

from serve import serve

from morrow import Memory


@cache
def memory(project):
    return Memory(Path(sys.argv[1], project))


def save(project, name, text):
    return memory(project).remember(text, name=name).status == "saved"


def search(project, query, limit):
    return [found.note.name for found in memory(project).search(query, limit=limit)]


serve(save=save, search=search)
