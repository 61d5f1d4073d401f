import numpy as np
import pytest
from scipy import ndimage

from dar_core.homes import furniture as f
from dar_core.homes.examples import example_names, load_example
from dar_core.homes.furnishing import furnish
from dar_core.homes.generator import generate_home
from dar_core.homes.plan import Plan, Room
from dar_core.homes.roughening import roughen
from dar_core.homes.views import Eye, patch_view, walked_view
from dar_core.homes.walking import walk
from dar_core.maps.grid import grow, shrink, touching
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, UNKNOWN, WALL

rng = np.random.default_rng


@pytest.fixture(scope="module")
def homes():
    return [generate_home(rng(seed)) for seed in range(60)]


def test_a_seed_gives_one_home(homes):
    assert np.array_equal(generate_home(rng(3)).labels, homes[3].labels)
    assert len({home.labels.tobytes() for home in homes}) == len(homes)


@pytest.mark.parametrize("area", [25, 80, 250])
def test_homes_have_the_area_asked_for(area):
    home = generate_home(rng(area), area)
    assert max(25, 0.85 * area) <= home.area_m2((home.rooms > 0).sum()) <= min(250, 1.15 * area)


def test_homes_are_closed_and_a_robot_can_reach_every_room(homes):
    for home in homes:
        assert not ((home.labels == FLOOR) & touching(home.labels == OUTSIDE)).any()
        assert ndimage.label(shrink(home.labels == FLOOR, 4))[1] == 1


def test_every_class_appears_and_so_does_low_furniture_with_no_class(homes):
    assert set(np.concatenate([np.unique(home.labels) for home in homes])) == set(range(18))
    assert all(((home.labels == WALL) & ~home.opaque).any() for home in homes)


@pytest.mark.parametrize(("thing", "companion", "within_m"), [(f.TOILET, f.SINK, 1.5), (f.TABLE, f.CHAIR, 0.1)])
def test_things_stand_with_their_companions(homes, thing, companion, within_m):
    having = [home for home in homes if (home.labels == thing).any()]
    near = [(grow(home.labels == thing, home.cells(within_m)) & (home.labels == companion)).any() for home in having]
    assert len(having) > 40 and np.mean(near) > 0.95


def test_a_living_rooms_tv_is_in_line_with_a_couch(homes):
    pairs = [[(h.labels == label) & (h.rooms == Room.LIVING) for label in (f.TV, f.COUCH)] for h in homes]
    lined = [any((tv.any(axis) & couch.any(axis)).any() for axis in (0, 1)) for tv, couch in pairs if tv.any()]
    assert len(lined) > 35 and np.mean(lined) > 0.85


def test_a_wall_hides_what_is_behind_it_and_low_furniture_does_not():
    labels = np.full((60, 90), FLOOR, np.uint8)
    labels[:, 50:52], labels[:, 30:34] = WALL, f.BED
    eye = Eye(SemanticMap(labels))
    eye.look((30, 10))
    assert eye.seen[:, :51].all() and not eye.seen[:, 51:].any()


@pytest.mark.parametrize("cut", [walked_view, patch_view])
def test_a_view_shows_part_of_the_truth(homes, cut):
    view = cut(rng(0), homes[0], 0.25)
    assert 0.1 < view.known.mean() < 0.7
    assert np.array_equal(view.labels[view.known], homes[0].labels[view.known])


def test_walking_keeps_what_was_seen_and_adds_to_it(example):
    after = walk(example.whole, example.seen, (0, example.whole.shape[1]))
    assert after.known.sum() > example.seen.known.sum() and after.known[example.seen.known].all()
    assert example.whole.labels[after.position] == FLOOR


def test_a_roughened_home_keeps_its_inner_walls(homes):
    for home in homes[:10]:
        rough = roughen(rng(0), home)
        assert not (home.opaque & (rough.labels == FLOOR)).any()
        assert (rough.labels == FLOOR).sum() > 0.5 * (home.labels == FLOOR).sum()


def test_real_plans_are_furnished_round_their_walls(shared_data):
    plans = [Plan.load(path) for path in sorted((shared_data / "plans").glob("*.npz"))[::50]]
    furnished = [furnish(rng(0), plan) for plan in plans]
    assert np.mean([(home.labels == f.BED).any() for home in furnished]) > 0.8
    assert all(home.opaque[plan.shell.opaque].all() for home, plan in zip(furnished, plans))


def test_each_example_hides_its_target():
    assert len(example_names()) == 12
    for example in map(load_example, example_names()):
        label = example.whole.vocabulary.label(example.target)
        assert label in example.whole.labels and label not in example.seen.labels and UNKNOWN in example.seen.labels
