"""Opens a model's graph in onnxruntime, with telemetry off and as fast as a cold process can."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from morrow.search.model import ModelFiles

_PREPARED_PREFIX = "prepared-"
_PREPARED_GRAPH = "graph.onnx"


def open_graph(files: ModelFiles) -> Any:
    # The prepared copy only saves time, so whatever is wrong with it, the original serves.
    with suppress(Exception):
        if (prepared := _prepared_folder(files)).is_dir():
            return _session(prepared / _PREPARED_GRAPH, "ORT_DISABLE_ALL")
    return _session(files.graph, "ORT_ENABLE_EXTENDED")


def prepare_graph(files: ModelFiles) -> None:
    """Saves a fetched model's graph already optimized, with its weights in a file that can be mapped."""
    if not files.fetched or (prepared := _prepared_folder(files)).is_dir():
        return
    import shutil
    import tempfile

    for outdated in files.folder.glob(f"{_PREPARED_PREFIX}*"):
        shutil.rmtree(outdated, ignore_errors=True)
    # A full or read-only disk, or another process that got there first, is no reason to stop embedding.
    with suppress(Exception), tempfile.TemporaryDirectory(dir=files.folder) as scratch:
        _session(files.graph, "ORT_ENABLE_EXTENDED", save_as=Path(scratch, _PREPARED_GRAPH))
        os.rename(scratch, prepared)


def _prepared_folder(files: ModelFiles) -> Path:
    return files.folder / f"{_PREPARED_PREFIX}{_runtime().__version__}-{files.graph.stat().st_size}"


def _session(graph: Path, optimization: str, save_as: Path | None = None) -> Any:
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = getattr(runtime.GraphOptimizationLevel, optimization)
    if save_as:
        options.optimized_model_filepath = str(save_as)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights")
    return runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _runtime() -> Any:
    # onnxruntime reads this once, when it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
