from dataclasses import replace

import numpy as np
import pytest

from dar_core.evaluation.benchmarks.demonstrations import DEMONSTRATIONS, OPENING
from dar_core.evaluation.measures.plausibility import plausibility
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.grid import touching
from dar_core.maps.vocabulary import FLOOR, UNKNOWN


@pytest.mark.parametrize("name", DEMONSTRATIONS)
def test_a_demonstration_opens_on_a_seed_that_shows_its_point(reasoner, name):
    assert DEMONSTRATIONS[name].holds_at(reasoner, DEMONSTRATIONS[name].seed)


def test_the_opening_picture_is_a_whole_home_that_each_bias_has_added_to(reasoner):
    example = load_example(example_names()[0])
    seen, _ = reasoner.padded(example.seen, OPENING)
    shown, no_global, no_local = (
        reasoner.reason(seen, example.target, settings=replace(OPENING, samples=1, **off))
        for off in ({}, {"global_bias": 0}, {"local_bias": 0})
    )
    home = shown.completed[0]
    assert not (touching(np.pad(home == UNKNOWN, 1, constant_values=True))[1:-1, 1:-1] & (home == FLOOR)).any()
    assert plausibility(seen, home).open_edge[0] < 0.02 * plausibility(seen, home).open_edge[1]
    assert DEMONSTRATIONS["tvs"].holds(no_global, shown) and DEMONSTRATIONS["common-sense"].holds(no_local, shown)
    assert not any(each.holds(shown, shown) for each in DEMONSTRATIONS.values())
