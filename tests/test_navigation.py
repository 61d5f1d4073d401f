import json
from dataclasses import replace
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

from dar_core import Decision, SemanticMap, Simulator, make_policy, run_episode
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.grid import grow
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, UNKNOWN, WALL
from dar_core.navigation.episode import EpisodeStep, stream_episode
from dar_core.navigation.mapper import Mapper
from dar_core.navigation.policies import POLICIES
from dar_core.navigation.recording import Recording
from dar_core.resources import shipped
from dar_core.worlds.faults import TYPICAL_FAULTS
from dar_core.worlds.world import Action, Observation, Pose

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def flat():
    return load_example(example_names()[9])


def episode(reasoner, flat, name, watched=False, **options):
    world = Simulator(flat.whole, flat.target, flat.seen.position, shaded=False, **options)
    return run_episode(world, make_policy(name, world, lambda: reasoner, watched=watched))


def assert_overlays(snapshot, home):
    """No mirror, turn or offset: floor on floor (or under a table), and each object within a cell of its place."""
    mapped = snapshot.seen.aligned_with(home).labels
    assert (mapped == FLOOR).sum() > 3000 and (home.labels[mapped == FLOOR] == FLOOR).mean() > 0.98
    objects = [label for label in np.unique(mapped) if FIRST_OBJECT <= label < UNKNOWN]
    assert np.concatenate([grow(home.labels == label)[mapped == label] for label in objects]).mean() > 0.98
    assert grow(home.labels != FLOOR)[mapped == WALL].mean() > 0.97


@pytest.mark.parametrize("name", [f"{name}:steps=10" if name.startswith("paper") else name for name in POLICIES])
def test_every_policy_finds_the_target(reasoner, flat, name):
    outcome = episode(reasoner, flat, name)
    assert (outcome.success, outcome.cause, outcome.dts) == (True, None, 0)
    assert (
        outcome.spl == pytest.approx(outcome.shortest_m / outcome.walked_m) and len(outcome.trail) == outcome.steps + 1
    )


def test_watching_does_not_change_the_episode(reasoner, flat):
    assert episode(reasoner, flat, "default", watched=True) == episode(reasoner, flat, "default")


def test_the_agent_copes_with_faulty_sensors(reasoner, flat):
    assert sum(episode(reasoner, flat, "size", faults=TYPICAL_FAULTS, seed=seed).success for seed in range(4)) >= 3


def test_the_map_overlays_the_home(example):
    world = Simulator(example.whole, "oven", example.seen.position, shaded=False)
    *_, last, _ = stream_episode(world, make_policy("nearest", world, None), max_steps=60)
    assert_overlays(last.snapshot, example.whole)


def test_frames_from_real_habitat_overlay_the_home():
    frames, mapper = np.load(STORED / "habitat-frames.npz"), Mapper()
    for depth_mm, labels, pose in zip(frames["depth_mm"], frames["labels"], frames["poses"], strict=True):
        mapper.update(Observation(None, depth_mm / np.float32(1000), labels, Pose(*pose)))
    assert_overlays(mapper.snapshot(), SemanticMap.load(STORED / "habitat-home.npz"))


def test_each_storey_has_its_own_map(example):
    first, mapper = Simulator(example.whole, "bed", example.seen.position, 270).reset(), Mapper()
    mapper.update(first)
    downstairs = mapper.snapshot().seen.labels
    mapper.update(replace(first, pose=replace(first.pose, heading=0, elevation=2.8)))
    assert not np.array_equal(mapper.snapshot().seen.labels, downstairs)
    mapper.update(first)
    assert np.array_equal(mapper.snapshot().seen.known, downstairs != UNKNOWN)


def test_the_agent_recovers_from_an_obstacle_that_it_cannot_see():
    labels = np.full((70, 150), WALL, np.uint8)
    labels[2:-2, 2:-2], labels[25:45, 120:148] = FLOOR, 6
    world = Simulator(SemanticMap(labels), "bed", (35, 40), shaded=False)
    world._geometry.fits[25:45, 70:74] = False
    outcome = run_episode(world, make_policy("nearest", world, None))
    assert outcome.success and outcome.collisions > 0


def test_a_policy_of_ones_own_runs_and_failures_are_named(flat):
    class GivesUp:
        name = "gives up"

        def choose(self, situation):
            assert situation.options and situation.seen.labels[situation.position] == FLOOR
            return Decision(None)

    def world():
        return Simulator(flat.whole, flat.target, flat.seen.position, shaded=False)

    outcome = run_episode(world(), GivesUp())
    assert (outcome.success, outcome.spl, outcome.cause) == (False, 0, "nothing left to explore") and outcome.dts > 1
    assert run_episode(world(), GivesUp(), max_steps=5).cause == "ran out of steps"
    first, _, end = stream_episode(world(), GivesUp(), driver=lambda: Action.STOP)
    assert isinstance(first, EpisodeStep) and end.cause == "stopped too far from the target"


def test_navigate_prints_json_and_writes_a_recording_and_a_video(dar, flat):
    flat.whole.save("flat.npz")
    row, col = flat.seen.position
    code, printed = dar(f"navigate flat.npz --target couch --start {row},{col} --json --record r.json.gz --video v.mp4")
    report, (lane,) = json.loads(printed), Recording.load("r.json.gz").lanes
    assert code == 0 and report["success"] and report["trail"][0] == [row, col] and {"spl", "dts"} <= report.keys()
    assert len(lane.shots) == report["steps"] + 1 and lane.outcome["spl"] == report["spl"]
    assert imageio_ffmpeg.count_frames_and_secs("v.mp4")[0] > report["steps"]


def test_the_shipped_version_1_recording_opens():
    recording = Recording.load(shipped("assets", "habitat-episode.json.gz"))
    assert recording.simulator == "Habitat" and recording.lanes[0].outcome["success"]


def test_the_benchmark_resumes_and_gives_the_same_rows_in_two_processes(dar, flat):
    flat.whole.save("flat.npz")
    command = "bench navigation flat.npz --policy default --policy nearest --episodes 2"
    assert dar(f"{command} --workers 2 --out two")[0] == dar(f"{command} --workers 1 --out one")[0] == 0
    log = Path("one/rows.jsonl")
    log.write_bytes(log.read_bytes()[:-40])
    assert "2 episodes" in dar(f"{command} --workers 1 --out one")[1]
    assert Path("one/results.json").read_text() == Path("two/results.json").read_text()
    assert len(log.read_text().splitlines()) == 1 + 4
    assert "other conditions" in dar(f"{command} --out one --faults typical")[1]


def test_any_word_that_the_home_holds_can_be_searched_for(dar, flat):
    flat.whole.save("flat.npz")
    for text, name in (("Towels", "towel"), ("somewhere_to_sit", "seat")):
        code, printed = dar(f"navigate flat.npz --target {text} --json")
        assert code == 0 and json.loads(printed)["success"] and json.loads(printed)["target"] == name, printed
    assert "This home has no piano" in dar("navigate flat.npz --target piano")[1]
    assert "closest known words are: towel" in dar("navigate flat.npz --target towle")[1]
    code, printed = dar("bench navigation flat.npz --things --episodes 2 --workers 1 --policy floor-only --out o")
    rows = json.loads(Path("o/results.json").read_text())["rows"]
    assert [row["success"] and not flat.whole.vocabulary.find(row["target"]) for row in rows] == [True, True], printed


def test_the_waste_adds_up_and_steps_by_hand_are_not_the_agents():
    labels = np.full((70, 200), WALL, np.uint8)
    labels[2:-2, 2:-2], labels[25:45, 170:198] = FLOOR, 6
    world, orders = Simulator(SemanticMap(labels), "bed", (35, 40), 270, shaded=False), iter([Action.FORWARD] * 4)
    *steps, end = stream_episode(world, make_policy("nearest", world, None), driver=lambda: next(orders, None))
    assert [(step.by_hand, step.progress) for step in steps[1:6]] == [(True, "away")] * 4 + [(False, None)]
    assert end.waste_m["by hand"] == pytest.approx(2, abs=0.05) and steps[-1].in_view and not steps[0].in_view
    assert sum(end.waste_m.values()) == pytest.approx(end.walked_m - end.shortest_m)
    assert end.shortest_way[0] == (35, 40) and end.shortest_way[-1][1] == pytest.approx(150, abs=1)


def test_the_agent_looks_into_a_door_that_it_passes():
    labels = np.full((100, 300), WALL, np.uint8)
    labels[72:96, 2:-2], labels[2:70, 60:140], labels[70:72, 92:108], labels[2:30, 88:112] = FLOOR, FLOOR, FLOOR, 6

    class DownTheHall:
        name = "down the hall"

        def choose(self, situation):
            return Decision(max((each.cell for each in situation.options), key=lambda cell: cell[1]))

    outcome = run_episode(Simulator(SemanticMap(labels), "bed", (84, 20), shaded=False), DownTheHall(), 90)
    assert outcome.success and not outcome.seen_from_start and max(col for _, col in outcome.trail) < 115
