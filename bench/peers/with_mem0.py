"""mem0 on its default local stores: `python with_mem0.py STORE MODEL`."""

import os
import sys

os.environ["MEM0_TELEMETRY"] = "False"

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory
from minilm import DIMENSIONS, MiniLM
from serve import serve

STORE, MODEL = sys.argv[1:]


class Embedder(EmbeddingBase):
    model = MiniLM(MODEL)

    def embed(self, text, memory_action=None):
        return self.model.vector(text)


def save(project, name, text):
    added = memory.add(text, user_id=project, metadata={"name": name}, infer=False)
    return bool(added["results"])


def search(project, query, limit):
    found = memory.search(query, top_k=limit, filters={"user_id": project})
    return [hit["metadata"]["name"] for hit in found["results"]]


EmbedderFactory.provider_to_class["fastembed"] = "__main__.Embedder"
vectors = {"path": f"{STORE}/qdrant", "on_disk": True, "embedding_model_dims": DIMENSIONS}
memory = Memory.from_config(
    {
        "embedder": {"provider": "fastembed"},
        "vector_store": {"provider": "qdrant", "config": vectors},
        "history_db_path": f"{STORE}/history.db",
        # It must have a language model, and this kind wants no key. With `infer=False` it is never called.
        "llm": {"provider": "lmstudio"},
    }
)
serve(save=save, search=search)
memory.vector_store.client.close()
