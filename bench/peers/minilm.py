"""The peers' embedder: the same model file as Morrow's, with the mean pooling and 256 tokens it was trained for."""

from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

DIMENSIONS = 384


class MiniLM:
    def __init__(self, folder: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)
        options = onnxruntime.SessionOptions()
        # Idle threads would otherwise spin through the next contender's turn.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(Path(folder, "onnx", "model_quantized.onnx"), options)

    def vector(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()
