"""Distils a sentence encoder into one static vector per subword."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel
from transformers.utils.hub import cached_file

from chatbot.training.data_files import rows_of, text_of
from chatbot.training.recipes import load_recipe

# Each table, and its column of text.
_COLUMNS = {
    "web": ("ud-ewt/train.tsv.gz", 2),
    "sgd": ("sgd/turns.tsv.gz", 3),
    "qamr": ("qamr/dev.tsv.gz", 5),
    "conceptnet": ("conceptnet/train100k.txt.gz", 2),
    "kgconv": ("kgconv-templates/templates.tsv.gz", 2),
}


def _texts(data: Path, counts: dict[str, int], rng: random.Random) -> list[str]:
    pools = {name: sorted({row[at] for row in rows_of(data / path)}) for name, (path, at) in _COLUMNS.items()}
    pools["clinc"] = [text for text, _ in json.loads(text_of(data / "clinc150/data_full.json.gz"))["train"]]
    return [
        *(text for name, pool in pools.items() for text in rng.sample(pool, min(counts[name], len(pool)))),
        *(data / "persona/persona_sentences.txt").read_text(encoding="utf-8").splitlines(),
    ]


@torch.no_grad()
def _teach(teacher: Any, texts: list[list[int]]) -> torch.Tensor:
    """The teacher's vector for each text; texts of one length share a batch, so none is padded."""
    found = torch.zeros(len(texts), teacher.config.hidden_size)
    for length in tqdm(sorted({len(text) for text in texts}), desc="teacher"):
        for rows in torch.split(
            torch.tensor([n for n, text in enumerate(texts) if len(text) == length]), 256
        ):
            batch = torch.tensor([[101, *texts[row], 102] for row in rows.tolist()])
            found[rows] = teacher(batch).last_hidden_state.mean(1).float()
    return functional.normalize(found)


def train_vectors(data: Path, out: Path, **changes: Any) -> None:
    """Starts each piece at the teacher's vector for it, then fits sums of pieces to whole sentences.

    `changes` replace settings of the recipe.
    """
    recipe = load_recipe("vectors") | changes
    torch.manual_seed(recipe["seed"])
    tokenizer = Tokenizer.from_file(str(cached_file(recipe["teacher"], "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    precision = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    teacher = AutoModel.from_pretrained(recipe["teacher"], dtype=precision).eval()
    drawn = _texts(data, recipe["texts"], random.Random(recipe["seed"]))
    encodings = tokenizer.encode_batch(drawn, add_special_tokens=False)
    texts = [each.ids for each in encodings if 0 < len(each.ids) <= recipe["longest"]]
    alone = _teach(teacher, [[piece] for piece in range(tokenizer.get_vocab_size())])
    targets = _teach(teacher, texts)

    alone, targets = alone - alone.mean(0), targets - targets.mean(0)
    axes = torch.linalg.svd(torch.cat([alone, targets]), full_matrices=False).Vh[: recipe["width"]].T
    table, targets = functional.normalize(alone @ axes), functional.normalize(targets @ axes)
    counts = torch.bincount(torch.tensor([piece for text in texts for piece in text]), minlength=len(table))
    table *= (2e-3 / (2e-3 + counts / counts.sum()))[:, None]
    bag = torch.nn.EmbeddingBag(len(table), recipe["width"], _weight=table, mode="sum", sparse=True)
    optimiser: torch.optim.Optimizer = torch.optim.SparseAdam(bag.parameters(), lr=recipe["rate"])
    for _ in tqdm(range(recipe["epochs"]), desc="fit"):
        for rows in torch.split(torch.randperm(len(texts)), recipe["batch"]):
            batch = [texts[row] for row in rows.tolist()]
            starts = torch.tensor([0, *map(len, batch[:-1])]).cumsum(0)
            sums = bag(torch.tensor([piece for text in batch for piece in text]), starts)
            optimiser.zero_grad()
            torch.autograd.backward(1 - functional.cosine_similarity(sums, targets[rows]).mean())
            optimiser.step()

    weights = bag.weight.detach().numpy()
    scales = np.abs(weights).max(axis=1) / 127
    out.mkdir(parents=True, exist_ok=True)
    np.save(out / "table.npy", np.round(weights / scales[:, None]).astype(np.int8))
    np.save(out / "scales.npy", scales)
    tokenizer.save(str(out / "tokenizer.json"), pretty=False)
