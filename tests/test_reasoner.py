from dataclasses import replace

import numpy as np
import pytest

from dar_core import InputError, Result, SemanticMap, Settings
from dar_core.drawing.film import MAX_FRAMES, Film
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN, WALL

QUICK = Settings(samples=1, steps=6)
BED = GIBSON.label("bed")


@pytest.mark.parametrize("settings", [Settings(), Settings.paper_short(steps=12), Settings.navigation()])
def test_a_result_keeps_what_was_seen_and_leads_somewhere(reasoner, example, settings):
    seen = example.seen
    result = reasoner.reason(seen, example.target, settings=settings)
    assert result.completed.shape == (settings.samples, *seen.shape) and result.completed.dtype == np.uint8
    assert (result.completed[:, seen.known] == seen.labels[seen.known]).all()
    assert (result.completed[:, ~seen.known] == FLOOR).any()
    assert result.belief.min() >= 0 and 0 < result.belief.max() <= 1 and not result.belief[seen.known].any()
    assert result.path[0] == seen.position and np.abs(np.diff(result.path, axis=0)).max() == 1
    assert np.hypot(*np.subtract(result.path[-1], result.goal)) < 20
    assert all(seen.labels[cell] in (FLOOR, UNKNOWN) for cell in result.path)


def test_a_seed_gives_the_same_samples_in_any_batch(reasoner, example):
    def run(**changes):
        return reasoner.reason(example.seen, "bed", settings=Settings(steps=10, resample=2, **changes)).completed

    five = run(samples=5)
    assert np.array_equal(run(samples=1), five[:1]) and np.array_equal(run(samples=2), five[:2])
    assert not np.array_equal(five[0], five[1]) and not np.array_equal(run(samples=1, seed=1), five[:1])


def test_the_papers_recipe_makes_4910_calls(reasoner):
    assert (reasoner.calls(Settings.paper()), reasoner.calls(Settings.paper_short())) == (4910, 140)


def test_cells_beyond_the_window_stay_unknown_until_the_map_is_padded(reasoner, room):
    wide = room.reframed((slice(0, 200), slice(0, 900)))
    assert (reasoner.reason(wide, "bed", settings=QUICK).completed[0, :, 400:] == UNKNOWN).all()
    padded, offset = reasoner.padded(room, QUICK)
    assert padded.position == tuple(np.add(room.position, offset))
    assert (reasoner.reason(padded, "bed", settings=QUICK).completed != UNKNOWN).sum() == 320 * 320


@pytest.mark.parametrize("settings", [Settings(samples=1), Settings.paper_short(resample=0)])
def test_a_home_is_imagined_from_nothing(reasoner, settings):
    blank, _ = reasoner.padded(SemanticMap(np.full((50, 70), UNKNOWN)), settings)
    result = reasoner.reason(blank, "bed", settings=settings)
    assert 10 < blank.area_m2((result.completed == FLOOR).sum()) < 220 and result.frontiers == []


def test_a_finished_map_with_no_target_has_no_goal(reasoner, room):
    closed = replace(room, labels=np.where(room.known, room.labels, WALL))
    result = reasoner.reason(closed, "bed")
    assert (result.goal, result.path) == (None, []) and "nothing is left" in result.explanation
    assert (result.completed == closed.labels).all()


def test_a_target_already_seen_is_the_goal(reasoner, room):
    room.labels[60:80, 150:180] = BED
    result = reasoner.reason(room, "Bed", settings=QUICK)
    assert room.labels[result.goal] == BED and result.belief[result.goal] == 1 and "already" in result.explanation


def test_a_target_behind_a_wall_is_approached_from_its_own_side(reasoner, room):
    room.labels[60:120, 130:132] = WALL
    room.labels[62:80, 132:150] = BED
    assert reasoner.reason(room, "bed", (65, 125), QUICK).path[-1][1] > 131


def test_an_agent_on_a_wall_starts_from_the_nearest_floor(reasoner, room):
    result = reasoner.reason(room, "bed", (58, 120), QUICK)
    assert result.path[0] == (60, 120) and "not on seen floor, so it starts 0.10 m from there" in result.explanation


def test_an_agent_far_out_in_the_unknown_is_told_so_and_the_window_follows_it(reasoner, room):
    result = reasoner.reason(room.reframed((slice(0, 200), slice(0, 2600))), "bed", (99, 2581), QUICK)
    assert "120.00 m" in result.notes[0] and result.completed[0, 99, 60] != UNKNOWN


def test_bad_requests_name_their_cause(reasoner, room):
    with pytest.raises(InputError, match=r"'toilett'.*closest.*toilet"):
        reasoner.reason(room, "toilett")
    with pytest.raises(InputError, match="off the map"):
        reasoner.reason(room, "bed", (-1, 5))


def test_a_long_run_keeps_a_bounded_film_with_its_jumps_marked(reasoner, room):
    film, records = Film(room.vocabulary), reasoner.stream(room, "bed", settings=Settings.paper_short())
    first = next(records)
    records.close()
    assert not isinstance(first, Result)
    for index in range(4910):
        film.offer(replace(first, index=index, calls=(1,) * 4910, step=replace(first.step, after_jump=index == 1234)))
    assert MAX_FRAMES / 2 < len(film.frames) <= MAX_FRAMES and film.frames[-1].index == 4909
    assert [1234 <= frame.index < 1300 for frame in film.frames if frame.after_jump] == [True]


def test_real_partial_maps_get_a_goal(reasoner, shared_data):
    for path in sorted((shared_data / "partial").glob("*.npz")):
        result = reasoner.reason(SemanticMap.load(path), path.stem.split("_")[1], settings=QUICK)
        assert result.goal is not None and len(result.path) > 1, path.name


def test_a_cell_size_may_be_a_numpy_number(reasoner, room):
    assert reasoner.reason(replace(room, cell_m=np.float32(0.05)), "bed", settings=QUICK).goal


def test_a_completion_can_be_placed_toward_a_corner_with_no_floor(reasoner, room):
    wide = room.reframed((slice(0, 200), slice(0, 900)))
    assert reasoner.complete(wide, "bed", (0, 899), Settings(samples=1, steps=1))[0, 0, 899] != UNKNOWN
