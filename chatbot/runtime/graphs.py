"""Opens exported graphs."""

from pathlib import Path

import onnxruntime

from chatbot.errors import loading

# For Windows builds that do not read the variable which `chatbot/__init__.py` sets.
onnxruntime.disable_telemetry_events()


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    with loading(path):
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
