"""Opens exported graphs."""

import os
from pathlib import Path

import onnxruntime

from chatbot.errors import loading

# For Windows builds that do not read the variable which `chatbot/__init__.py` sets.
onnxruntime.disable_telemetry_events()


def cores() -> int:
    """Those that this process may use, up to four."""
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 4)


def open_graph(path: Path, is_large: bool = False) -> onnxruntime.InferenceSession:
    """A large graph shares its work among the cores; a small one would only wait for them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores() if is_large else 1
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between answers
    options.log_severity_level = 4
    with loading(path):
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
