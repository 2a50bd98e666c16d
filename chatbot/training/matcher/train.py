"""Trains and exports the matcher."""

import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from chatbot.answering.plan import PLANS
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.matcher import ANSWERS, GRAPH, REVISES, as_question, token_ids
from chatbot.training.int8_export import write_int8_graph, write_words
from chatbot.training.matcher.episodes import Episode, episodes
from chatbot.training.matcher.model import ENCODER, WIDTH, Encodings, MatcherModel, match_all
from chatbot.training.progress import resumed_steps
from chatbot.training.recipes import load_recipe
from chatbot.training.tagger.examples import Example, Examples
from chatbot.training.transformer import MASKED, quantize

_TEXTS_AT_ONCE, _PLANNED_QUESTIONS = 20, 6
_PROBE_SHARPNESS = 30.0


def _encode(model: MatcherModel, tokenizer: Tokenizer, texts: Sequence[str]) -> Encodings:
    """In batches of like length, so that little is padding."""
    ids = [torch.tensor(token_ids(tokenizer, text)) for text in texts]
    order = torch.tensor([*map(len, ids)]).argsort()
    parts, longest = [], max(map(len, ids))
    for batch in torch.split(order, _TEXTS_AT_ONCE):
        padded = pad_sequence([ids[at] for at in batch], batch_first=True, padding_value=-1)
        found, spare = model(model.words[padded], padded >= 0), longest - padded.shape[1]
        tokens = functional.pad(found.tokens, (0, 0, 0, spare))
        parts.append(found._replace(tokens=tokens, weights=functional.pad(found.weights, (0, spare))))
    return Encodings(*(torch.cat(field)[order.argsort()] for field in zip(*parts, strict=True)))


def _set_loss(log_odds: Tensor, wanted: Tensor, unwanted: Tensor) -> Tensor:
    """For each row: the wanted should be over zero, and the unwanted under it and under the wanted."""
    others = torch.where(unwanted, log_odds, MASKED).logsumexp(1)
    absolute = functional.softplus(others) + functional.softplus(
        torch.where(wanted, -log_odds, MASKED).logsumexp(1)
    )
    return absolute / 2 + _ranking_loss(log_odds, wanted, unwanted)


def _ranking_loss(scores: Tensor, wanted: Tensor, unwanted: Tensor) -> Tensor:
    others = torch.where(unwanted, scores, MASKED).logsumexp(1, keepdim=True)
    return (functional.softplus(others - scores) * wanted).sum(1) / wanted.sum(1).clamp(min=1).sqrt()


def _search_loss(episode: Episode, asked: Encodings, facts: Encodings) -> Tensor:
    searches, shown = episode.searches, list(episode.shown)
    wanted, unwanted = torch.zeros((2, len(searches), len(episode.memory)), dtype=torch.bool)
    for row, each in enumerate(searches):
        unwanted[row, : each.told] = True
        unwanted[row, list(each.ignored)] = False
        wanted[row, list(each.wanted)] = True
    matched = _set_loss(match_all(asked, facts, ANSWERS), wanted[:, shown], unwanted[:, shown])

    # The memory keeps only the signs of its facts' static vectors, and is scanned with the probe's signs.
    embed = shipped_vectors().embed_all
    probes = asked.probe + torch.from_numpy(embed([each.text for each in searches]))
    signs = (2 * probes / probes.std(1, keepdim=True)).tanh()
    agreement = signs @ torch.from_numpy(embed(episode.memory)).sign().T / signs.shape[1]
    probed = _ranking_loss(_PROBE_SHARPNESS * agreement, wanted, unwanted)

    labels = torch.tensor(
        [(each.wants_ended is True, each.wants_ended is not None) for each in searches]
    ).float()
    ended = functional.binary_cross_entropy_with_logits(
        asked.wants_ended, labels[:, 0], labels[:, 1], reduction="none"
    )
    return (matched + 0.3 * probed + 0.5 * ended).sum()


def _revision_loss(episode: Episode, facts: Encodings) -> Tensor:
    shown, revisers = list(episode.shown), episode.revisers
    related = {
        old: {*later, *(last for new in later for last in revisers.get(new, ()))}
        for old, later in revisers.items()
    }
    wanted = torch.tensor([[new in revisers.get(old, ()) for new in shown] for old in shown])
    unwanted = torch.tensor(
        [[new > old and new not in related.get(old, ()) for new in shown] for old in shown]
    )
    return _set_loss(match_all(facts, facts, REVISES), wanted, unwanted).sum()


def _loss(model: MatcherModel, tokenizer: Tokenizer, episode: Episode, planned: Sequence[Example]) -> Tensor:
    questions = [*(each.text for each in episode.searches), *(as_question(each.text) for each in planned)]
    found = _encode(model, tokenizer, [*questions, *(episode.memory[fact] for fact in episode.shown)])
    facts = found.rows(slice(len(questions), None))
    total = _search_loss(episode, found.rows(slice(len(episode.searches))), facts)
    if episode.revisers:
        total = total + 0.4 * _revision_loss(episode, facts)
    plans = [
        *([each.plan] if each.plan else PLANS for each in episode.searches),
        *(each.plans for each in planned),
    ]
    allowed = torch.tensor([[plan in own for plan in PLANS] for own in plans])
    return total - torch.where(allowed, found.plans[: len(plans)], MASKED).logsumexp(1).sum()


def train_matcher(data: Path, out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("matcher") | changes
    torch.set_num_threads(1)
    torch.manual_seed(recipe["seed"])
    rng, model, tokenizer = random.Random(recipe["seed"]), MatcherModel(), shipped_vectors().tokenizer
    drawn, planned = episodes(data, recipe["shares"], rng), iter(Examples(recipe["plan_shares"], rng))

    def next_loss() -> Tensor:
        return _loss(model, tokenizer, next(drawn), list(islice(planned, _PLANNED_QUESTIONS)))

    with torch.no_grad():
        for _ in range(3):
            next_loss()
    quantize(model)
    groups = [
        {
            "params": [weight],
            "speed": 2.0 if "head" in name else 0.3 if weight.dim() == 1 else 1.0,
            # The updates decay, so that what the encoder knew before is kept.
            "weight_decay": recipe["decay"] * name.endswith((".up", ".down")),
        }
        for name, weight in model.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    for own_steps, step in enumerate(resumed_steps(model, recipe["steps"], out), 1):
        for group in optimiser.param_groups:
            group["lr"] = recipe["rate"] * group["speed"] * min(own_steps / 20, 1 - step / recipe["steps"])
        optimiser.zero_grad()
        torch.autograd.backward(next_loss())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    inputs = {"words": (torch.zeros(1, 9, WIDTH), {1: "tokens"})}
    write_int8_graph(model, inputs, list(Encodings._fields), {}, out / GRAPH)
    write_words(model.words, ENCODER, out)
