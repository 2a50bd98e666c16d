"""Opens exported graphs."""

from pathlib import Path

import onnxruntime

from chatbot.errors import loading

# For Windows builds that do not read the variable which `chatbot/__init__.py` sets.
onnxruntime.disable_telemetry_events()


def open_graph(path: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Spinning threads would keep a core busy between two messages.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    with loading(path):
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
