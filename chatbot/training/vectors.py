"""Distils a sentence encoder into one static vector per subword."""

import json
import random
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel

from chatbot.training.data_files import rows_of, text_of

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 256
EPOCHS = 4


def _texts(data: Path, rng: random.Random) -> list[str]:
    def column(name: str, index: int, count: int) -> list[str]:
        found = sorted({row[index] for row in rows_of(data / name)})
        return rng.sample(found, min(count, len(found)))

    intents = json.loads(text_of(data / "clinc150/data_full.json.gz"))
    return [
        *column("ud-ewt/train.tsv.gz", 2, 9000),
        *column("sgd/turns.tsv.gz", 3, 4000),
        *column("qamr/dev.tsv.gz", 5, 8000),
        *column("conceptnet/train100k.txt.gz", 2, 15000),
        *column("kgconv-templates/templates.tsv.gz", 2, 3000),
        *(text for text, _ in rng.sample(intents["train"], 7000)),
        *(data / "persona/persona_sentences.txt").read_text(encoding="utf-8").splitlines(),
    ]


@torch.no_grad()
def _teach(teacher: torch.nn.Module, texts: list[list[int]]) -> torch.Tensor:
    """The teacher's vector for each text; texts of one length share a batch, so none is padded."""
    found = torch.zeros(len(texts), 384)
    for length in tqdm(sorted({len(text) for text in texts}), desc="teacher"):
        for rows in torch.split(
            torch.tensor([n for n, text in enumerate(texts) if len(text) == length]), 256
        ):
            batch = torch.tensor([[101, *texts[row], 102] for row in rows.tolist()])
            found[rows] = teacher(batch).last_hidden_state.mean(1).float()
    return functional.normalize(found)


def train_vectors(data: Path, out: Path, seed: int = 0) -> None:
    """Starts each piece at the teacher's vector for it, then fits sums of pieces to whole sentences."""
    torch.manual_seed(seed)
    tokenizer = Tokenizer.from_pretrained(TEACHER)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    precision = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    teacher = AutoModel.from_pretrained(TEACHER, dtype=precision).eval()
    encodings = tokenizer.encode_batch(_texts(data, random.Random(seed)), add_special_tokens=False)
    texts = [each.ids for each in encodings if 0 < len(each.ids) <= 32]
    alone = _teach(teacher, [[piece] for piece in range(tokenizer.get_vocab_size())])
    targets = _teach(teacher, texts)

    alone, targets = alone - alone.mean(0), targets - targets.mean(0)
    axes = torch.linalg.svd(torch.cat([alone, targets]), full_matrices=False).Vh[:WIDTH].T
    table, targets = functional.normalize(alone @ axes), functional.normalize(targets @ axes)
    counts = torch.bincount(torch.tensor([piece for text in texts for piece in text]), minlength=len(table))
    table *= (2e-3 / (2e-3 + counts / counts.sum()))[:, None]
    bag = torch.nn.EmbeddingBag(len(table), WIDTH, _weight=table, mode="sum", sparse=True)
    optimiser: torch.optim.Optimizer = torch.optim.SparseAdam(bag.parameters(), lr=2e-3)
    for _ in tqdm(range(EPOCHS), desc="fit"):
        for rows in torch.split(torch.randperm(len(texts)), 256):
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
