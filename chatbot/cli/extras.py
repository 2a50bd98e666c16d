"""Says what to install, before a command fails on an import."""

from importlib.util import find_spec

from chatbot.errors import ChatbotError


def need_train_extra(what: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx", "safetensors", "tqdm", "matplotlib"))):
        raise ChatbotError(f'{what} needs the train extra: run `pip install ".[train]"` in a checkout')
