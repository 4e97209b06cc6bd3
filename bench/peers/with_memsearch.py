"""memsearch on Milvus Lite, a collection for each project: `python with_memsearch.py STORE MODEL`."""

import asyncio
import re
import sys
from functools import cache
from pathlib import Path

import memsearch.core
from minilm import DIMENSIONS, MiniLM
from serve import serve

STORE, MODEL = sys.argv[1:]


class Embedder:
    """Its own ONNX provider pools by the first token, which would handicap this model."""

    model = MiniLM(MODEL)
    model_name, dimension, batch_size = "minilm", DIMENSIONS, 32

    async def embed(self, texts):
        return [self.model.vector(text) for text in texts]


@cache
def memory(project):
    collection = "notes_" + re.sub(r"\W", "_", project)
    return memsearch.core.MemSearch(milvus_uri=f"{STORE}/milvus.db", collection=collection)


def save(project, name, text):
    path = Path(STORE, project, f"{name}.md")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return runner.run(memory(project).index_file(path)) > 0


def search(project, query, limit):
    chunks = runner.run(memory(project).search(query, top_k=limit))
    return list(dict.fromkeys(Path(chunk["source"]).stem for chunk in chunks))


memsearch.core.get_provider = lambda *_, **__: Embedder()
with asyncio.Runner() as runner:
    serve(save=save, search=search)
