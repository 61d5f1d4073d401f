import json
from dataclasses import replace

import numpy as np
import pytest

from dar_core import InputError, SemanticMap, Simulator, make_policy
from dar_core.homes.belongings import with_things
from dar_core.homes.examples import example_names, load_example
from dar_core.homes.furnishing import furnish
from dar_core.homes.generator import generate_home, generate_plan
from dar_core.homes.plan import Room
from dar_core.homes.things import as_things, thing_cells, thing_names, with_class
from dar_core.maps.packing import pack_home, unpack_home
from dar_core.maps.things import PlacedThing
from dar_core.maps.vocabulary import FLOOR, GIBSON, MP3D, WALL, Vocabulary
from dar_core.navigation.episode import run_episode
from dar_core.worlds.goal_geometry import GoalGeometry, random_starts
from dar_core.worlds.renderer import Renderer
from dar_core.worlds.world import Pose

TOWEL = PlacedThing("towel", (20, 39, 29, 44), (0.7, 1.4))  # its box reaches right through the wall
KEYS = PlacedThing("keys", (4, 4, 7, 7), (0.76, 0.82))


@pytest.fixture
def two_rooms():
    """A door at the far end of the rows joins them. The first has a cabinet in its corner."""
    labels = np.full((84, 84), WALL, np.uint8)
    labels[2:-2, 2:-2] = FLOOR
    labels[:62, 41:43] = WALL
    opaque = labels == WALL
    labels[2:12, 2:22] = WALL
    return SemanticMap(labels, opaque=opaque, things=(TOWEL, KEYS))


def test_things_change_no_labels_and_draw_nothing_from_the_seed():
    first, second = np.random.default_rng(5), np.random.default_rng(5)
    home, bare = generate_home(first), furnish(second, generate_plan(second))
    assert home.things and np.array_equal(home.labels, bare.labels) and first.random() == second.random()


def test_shipped_homes_hold_their_things_in_sensible_rooms():
    rooms = {"bathtub": {Room.BATHROOM}, "nightstand": {Room.BEDROOM}, "kettle": {Room.KITCHEN}}
    names = set()
    for home in (load_example(name).whole for name in example_names()):
        assert home.things == with_things(home).things
        for thing in home.things:
            cells = thing_cells(home, thing)
            assert cells.any() and set(home.rooms[cells]) <= rooms.get(thing.name, set(Room) - {Room.NONE})
            assert thing.is_raised or (home.labels[cells] == WALL).all()
        names |= set(thing_names(home))
    assert names >= {*rooms, "desk", "towel", "washing machine", "keys"}


def test_what_has_a_class_is_no_thing():
    home = generate_home(np.random.default_rng(0), 120, MP3D)
    assert home.things and not any(MP3D.find(name) for name in thing_names(home))


@pytest.mark.parametrize("name", ["home.npz", "home.png"])
def test_things_survive_saving_packing_and_cropping(two_rooms, tmp_path, name):
    two_rooms.save(tmp_path / name)
    assert SemanticMap.load(tmp_path / name).things == two_rooms.things
    assert unpack_home(json.loads(json.dumps(pack_home(two_rooms)))).things == two_rooms.things
    assert two_rooms.reframed((slice(10, 90), slice(-5, 60))).things == (replace(TOWEL, box=(10, 44, 19, 49)),)
    assert not two_rooms.masked(two_rooms.known).things


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("towel 1 2 3 4", "one a line"),
        ('{"name": "towel", "box": [5, 5, 2, 9], "height_m": [0, 1]}', "thing number 2"),
        ('{"name": "towel", "box": [1, 1, 2, 2], "height_m": [0, NaN]}', "thing number 2"),
        ("[1]", "thing number 2"),
    ],
)
def test_a_list_beside_the_map_is_read_or_refused_by_name(two_rooms, tmp_path, line, said):
    two_rooms.save(tmp_path / "a.npz")
    good = '\ufeff{"name": "Pouf", "box": [1, 2, 3, 4], "height_m": [0, 0.4]}\r\n\r\n'
    (tmp_path / "a.things.jsonl").write_text(good, "utf-8")
    assert SemanticMap.load(tmp_path / "a.npz").things == (PlacedThing("Pouf", (1, 2, 3, 4), (0, 0.4)),)
    (tmp_path / "a.things.jsonl").write_text(good + line, "utf-8")
    with pytest.raises(InputError, match=said):
        SemanticMap.load(tmp_path / "a.npz")


def test_a_sought_thing_is_one_more_class_on_its_own_side_of_the_wall(two_rooms):
    home = with_class(two_rooms, "Towel")
    assert home.vocabulary.classes == (*GIBSON.classes, "towel")
    assert set(np.nonzero(home.labels == len(GIBSON))[1]) == {39, 40}
    assert not GoalGeometry(two_rooms, "towel").goal[:60, 43:].any()
    with pytest.raises(InputError, match="no piano. It has: keys, towel"):  # noqa: RUF043
        Simulator(two_rooms, "piano")


def test_a_thing_is_reported_only_when_sought_and_in_view(two_rooms):
    def frame(target, start, heading):
        return Simulator(two_rooms, target, start, heading, shaded=False).reset()

    facing, unsought = frame("towel", (24, 18), 90), frame("keys", (24, 18), 90)
    heights = facing.points()[facing.labels == len(GIBSON)][:, 2]
    assert (heights.min(), heights.max()) == pytest.approx(TOWEL.height_m, abs=0.02)
    assert np.array_equal(facing.depth, unsought.depth) and len(GIBSON) not in unsought.labels
    assert len(GIBSON) not in frame("towel", (24, 64), 270).labels


def test_episodes_for_things_can_be_drawn_and_won(two_rooms):
    starts = random_starts(np.random.default_rng(0), two_rooms, 2, targets=thing_names(two_rooms))
    assert [geometry.target for geometry, *_ in starts] == ["keys", "towel"]
    for geometry, start, heading in starts:
        world = Simulator(geometry, None, start, heading, shaded=False)
        assert run_episode(world, make_policy("nearest", world, None)).success


def test_objects_keep_their_shapes_under_another_name():
    home = load_example("04-two-bedrooms").whole
    seats, wider = [GIBSON.label("chair"), GIBSON.label("couch")], Vocabulary((*GIBSON.classes, "seat"))
    labels = np.where(np.isin(home.labels, seats), len(GIBSON), home.labels)
    renamed = replace(home, labels=labels, vocabulary=wider, things=home.things + as_things(home, seats, "seat"))
    own, other = (
        Renderer.of(each).render(Pose(2.2, 1.5, 1.3), False) for each in (home, unpack_home(pack_home(renamed)))
    )
    assert np.array_equal(own.depth, other.depth) and set(seats) <= set(np.unique(own.labels))
    assert np.array_equal(np.isin(own.labels, seats), other.labels == len(GIBSON))
