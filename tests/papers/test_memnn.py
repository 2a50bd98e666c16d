from dataclasses import replace

import pytest
import torch

from chatbot.papers import memnn, recurrent
from chatbot.papers.simulated_tables import HARDEST, STRANGE, UNSEEN_WORDS
from chatbot.papers.simulation import Task
from chatbot.papers.trials import Segmented, Trial

QUICK = memnn.Settings(steps=250)


@pytest.fixture(scope="module")
def trial():
    return Trial(HARDEST, 7, training_questions=1000, test_questions=200)


@pytest.fixture(scope="module")
def model(trial):
    return trial.trained(QUICK)


def test_the_segmenter_finds_every_statement_and_question_in_the_stream(trial):
    assert trial.segmented == Segmented.as_written(trial.test)


def test_two_hops_with_write_time_solve_the_hardest_task(trial, model):
    assert trial.memnn_accuracy(model) >= 97


@pytest.mark.parametrize(("switch", "most"), [({"hops": 1}, 70), ({"write_time": False}, 40)])
def test_it_fails_without_either(trial, switch, most):
    assert trial.memnn_accuracy(trial.trained(replace(QUICK, **switch))) < most


def test_new_nouns_need_context_and_match_features(trial, model):
    strangers = Trial(STRANGE, 7, test_questions=200)
    quick = replace(UNSEEN_WORDS, steps=400)
    assert strangers.memnn_accuracy(model) == 0
    assert strangers.memnn_accuracy(trial.trained(quick)) >= 90
    assert strangers.memnn_accuracy(trial.trained(replace(quick, match_features=False, steps=150))) < 50


def test_the_tournament_is_algorithm_1():
    torch.manual_seed(0)
    scores, time, x = torch.randn(12, 50), torch.randn(3, 50), torch.randint(13, (50,))

    def sign(number):
        return (number > 0) - (number < 0)

    def alone(score, weights, x):
        winner = 0
        for slot in range(1, len(score)):
            features = sign(slot - x), sign(winner - x), sign(slot - winner)
            if score[slot] - score[winner] + sum(a * b for a, b in zip(weights, features, strict=True)) > 0:
                winner = slot
        return winner

    assert memnn.tournament(scores, time, x).tolist() == [
        *map(alone, scores.T.tolist(), time.T.tolist(), x.tolist())
    ]


@pytest.mark.parametrize("kind", ["rnn", "lstm"])
def test_a_language_model_recalls_the_last_sentence_and_needs_a_memory_for_more(trial, model, kind):
    settings = recurrent.Settings(kind, window=28, steps=200)
    assert Trial(Task(1, before=False), 7, 300, 100).baseline_accuracy(replace(settings, window=10)) >= 95
    assert trial.baseline_accuracy(settings, sentences=True) < 45
    assert trial.sentence_accuracy(model, settings) > 60
