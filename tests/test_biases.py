import numpy as np
import pytest

from dar_core import Settings
from dar_core.evaluation.benchmarks.biases import bias_effect


def test_the_biases_add_things_at_their_real_size(reasoner, example):
    effect = bias_effect(reasoner, example.seen, "tv", Settings(samples=6))
    assert effect.right_sized[1] > max(effect.right_sized[0], 0.8) and effect.oversized[1] < 0.2
    assert effect.in_zone[1] >= effect.in_zone[0] + 0.15


def test_a_strong_bias_floods_only_in_the_papers_form(reasoner, example):
    stopped, literal = (
        np.count_nonzero(reasoner.reason(example.seen, "toilet", settings=settings).completed == 7)
        for settings in (Settings(samples=1, global_bias=4, stop_bias=stop) for stop in (True, False))
    )
    assert literal > 3 * stopped > 0


def test_the_papers_global_bias_at_least_doubles_its_class(reasoner, example):
    effect = bias_effect(reasoner, example.seen, "toilet", Settings.paper_short(samples=4, steps=16, resample=2))
    assert effect.target[1] >= max(2 * effect.target[0], 0.1) and effect.flooded < 0.2
    assert effect.inside[1] >= max(2 * effect.inside[0], 0.1)


@pytest.mark.parametrize("change", [{"global_bias": 2}, {"local_bias": 2}, {"resample": 2}])
def test_every_toggle_moves_the_belief(reasoner, example, change):
    plain = {"global_bias": 0, "local_bias": 0}
    before, after = (
        reasoner.reason(example.seen, "bed", settings=Settings.navigation(**given)).belief
        for given in (plain, plain | change)
    )
    assert np.abs(after - before).sum() > 0.003 * before.sum()
