"""Says what to install, before a command fails on an import."""

from importlib.util import find_spec

from chatbot.errors import ChatbotError


def need_extra(what: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ChatbotError(f'{what} needs the {extra} extra: run `pip install ".[{extra}]"` in a checkout')


def need_train_extra(what: str) -> None:
    need_extra(what, "train", "torch", "transformers", "onnx", "safetensors", "tqdm", "matplotlib")
