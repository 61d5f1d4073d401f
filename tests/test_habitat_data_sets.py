"""Gibson, MP3D and HM3D as people have them on disk."""

import math
import pickle
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dar_core import InputError, make_policy
from dar_core.documents import read_json
from dar_core.maps.vocabulary import GIBSON, MP3D
from dar_core.navigation.episode import stream_episode
from dar_core.worlds.categories import counts_as
from dar_core.worlds.detector import Detector
from dar_core.worlds.goal_geometry import GoalGeometry, random_starts
from dar_core.worlds.habitat.bodies import LOCOBOT, STRETCH
from dar_core.worlds.habitat.episodes import read_episodes
from dar_core.worlds.habitat.process import HabitatSetup
from dar_core.worlds.habitat.world import CLEARANCE_M, HabitatWorld
from dar_core.worlds.world import BadEpisode
from tests import habitat_downloads as downloads
from tests.test_habitat import needs_habitat, posix
from tests.test_navigation import assert_overlays

pytestmark = posix
DOWNLOADS = {
    "hm3d v1": lambda *given: downloads.hm3d(*given, version=1),
    "hm3d v2": lambda *given: downloads.hm3d(*given, version=2),
    "mp3d": downloads.mp3d,
    "gibson": downloads.gibson,
}


@pytest.fixture(scope="module")
def starts(example):
    return random_starts(np.random.default_rng(0), example.whole, 4, CLEARANCE_M)


@pytest.fixture
def download(tmp_path, example, starts):
    return lambda name, starts=starts: DOWNLOADS[name](tmp_path / "data", example.whole, starts)


def edited(split, change):
    """The episodes, after `change` has been made to the fields of the split's last part."""
    part = max(split.parent.glob("content/*"))
    change(fields := read_json(part, 64))
    downloads.write(part, fields)
    return read_episodes(split)


def opened(episode):
    return closing(HabitatWorld(episode, HabitatSetup()))


def set_up_fault(match):
    return pytest.raises(InputError, match=match, check=lambda error: not isinstance(error, BadEpisode))


@pytest.mark.parametrize("name", DOWNLOADS)
def test_each_data_set_gives_the_same_episodes_and_its_own_body(download, starts, name):
    episodes = pickle.loads(pickle.dumps(read_episodes(download(name))))
    for episode, (geometry, start, heading_deg) in zip(episodes, starts, strict=True):
        _, y, _, w = episode.rotation
        assert math.degrees(2 * math.atan2(y, w) - math.pi) % 360 == pytest.approx(heading_deg)
        assert episode.position[::-2] == pytest.approx(np.add(start, 0.5) * 0.05)
        assert episode.body == (STRETCH if name == "hm3d v2" else LOCOBOT)
        assert bool(episode.view_points) == (name != "gibson")
        with opened(episode) as world:
            assert (world.target, len(world.notes)) == (geometry.target, name == "hm3d v2")
    assert episode.scene.config().parent in episode.scene.path.parents
    assert {episode.file, episode.scene.path, episode.scene.config(), episode.scene.annotations} < set(episode.files)


def test_gibsons_training_split_holds_only_stubs_and_says_so(download):
    split = download("gibson")
    (split.parent / "content" / "Home_episodes.json.gz").unlink()
    with pytest.raises(InputError, match="no ObjectNav episodes"):
        read_episodes(split)
    with pytest.raises(InputError, match="not an ObjectNav episode file"):
        read_episodes(split.parent / "content" / "Home.glb.json.gz")


def test_each_hm3d_version_gets_its_own_scenes_whichever_is_linked(download, tmp_path):
    splits = {"hm3d-0.1": download("hm3d v1"), "hm3d-0.2": download("hm3d v2")}
    for release, split in splits.items():
        assert release in read_episodes(split, tmp_path / "data" / "scene_datasets")[0].scene.path.parts
    shutil.rmtree(tmp_path / "data" / "versioned_data" / "hm3d-0.1")
    with opened(read_episodes(splits["hm3d-0.1"])[0]) as world:
        assert world.notes == ["The episode was made for HM3D v0.1, and only v0.2's scene was found."]


def link_away(folder, elsewhere):
    folder.rename(elsewhere)
    folder.symlink_to(elsewhere)


@pytest.mark.parametrize("scenes", ["scene_datasets", "scene_datasets/hm3d", "scene_datasets/hm3d/val"])
def test_a_link_never_parts_a_scene_from_its_configuration(download, tmp_path, scenes):
    split = download("hm3d v2")
    link_away(tmp_path / "data/versioned_data/hm3d-0.2/hm3d/val", tmp_path / "big-disk")
    link_away(tmp_path / "data/scene_datasets", tmp_path / "other-disk")
    scene = read_episodes(split, tmp_path / "data" / scenes)[0].scene
    assert scene.config() == scene.path.parents[2] / downloads.HM3D_CONFIG


@pytest.mark.parametrize(
    ("name", "lost", "said"),
    [
        ("mp3d", "*.scene_dataset_config.json", "needs its data set's .scene_dataset_config.json"),
        ("mp3d", "*_semantic.ply", "home_semantic.ply is missing"),
        ("hm3d v2", "*.semantic.glb", "home.semantic.glb is missing"),
        ("gibson", "*.glb", "Home.glb was not found.*--scenes"),
    ],
)
def test_an_incomplete_download_is_the_set_ups_fault(download, tmp_path, name, lost, said):
    split = download(name)
    for path in tmp_path.rglob(lost):
        path.unlink()
    (episode, *_) = read_episodes(split)
    assert all(map(Path.is_file, episode.files))
    with set_up_fault(said):
        opened(episode)


def test_one_bad_entry_is_one_bad_episode(download):
    faults = [
        *(("start_position", value, "start_position must be 3") for value in (None, "0,0,0", [0, 0], [0, True, 0])),
        *(("start_position", [0, value, 0], "start_position must be 3") for value in (math.nan, "1", None, 10**400)),
        ("start_rotation", [0, math.inf, 0, 1], "start_rotation must be 4"),
        ("start_rotation", [0, 0, 0, 0], "not a turn about the vertical"),
        ("scene_id", 7, "scene_id must be a name"),
        ("scene_id", "mp3d/" + "x" * 300 + "/home.glb.glb", "no view points"),
        ("object_category", "toilet", "no view points for its toilet"),
    ]

    def spoil(fields):
        good, goals = fields["episodes"][0], fields["goals_by_category"]
        goals["home.glb_wall"] = goals["gone.glb_chair"] = goals["home.glb_chair"]
        goals["home.glb_bed"][0]["view_points"][0]["agent_state"]["position"][0] = math.nan
        fields["episodes"] = [good | {key: value} for key, value, _ in faults] + [
            None,
            {"object_category": "bed"},
            good,
        ]

    faults += [
        ("object_category", "wall", "goal cannot be searched for"),
        ("object_category", "bed", "view point must be 3"),
        ("scene_id", "mp3d/gone/gone.glb", "gone.glb is not with the others"),
    ]
    *bad, good = edited(download("mp3d"), spoil)
    for episode, said in zip(bad, [said for *_, said in faults] + ["not laid out", "has no scene_id"], strict=True):
        assert episode.file in episode.files
        with pytest.raises(BadEpisode, match=said):
            opened(episode)
    with opened(good) as world:
        assert world.target == "chair"


@needs_habitat
@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_real_episode_succeeds_with_the_scenes_own_labels(download, example, tmp_path, name):
    split = download(name)
    if name == "hm3d v1":
        link_away(tmp_path / "data/versioned_data/hm3d-0.1/hm3d/val", tmp_path / "big-disk")
    world = HabitatWorld(read_episodes(split)[3], HabitatSetup())
    *_, last, outcome = stream_episode(world, make_policy("oracle", world, None))
    assert outcome.success and outcome.spl == pytest.approx(outcome.simulator_spl, abs=1e-3)
    assert world.target == "bed" and len(world.notes) == (name == "hm3d v2")
    assert_overlays(last.snapshot, example.whole)


def test_each_of_mp3ds_goals_is_a_target_for_the_shipped_weights(download, reasoner):
    episode = read_episodes(download("mp3d"))[0]
    for goal in MP3D.objects:
        with opened(replace(episode, category=goal)) as world:
            assert world.vocabulary.classes[: len(GIBSON)] == GIBSON.classes
            assert reasoner.target(world.target, world.vocabulary).label == world.vocabulary.label(goal)


def test_a_word_is_met_by_its_other_names_and_by_the_classes_that_will_do():
    assert counts_as("tub", "bathtub", GIBSON) and counts_as("sofa", "somewhere to sit", GIBSON)
    assert not counts_as("toilet", "towel", GIBSON) and not counts_as("towel", "zorb", GIBSON)


@needs_habitat
def test_a_real_search_for_a_word_ends_at_the_scenes_category(download, example, reasoner):
    geometry = GoalGeometry(example.whole, "toilet", CLEARANCE_M)
    episode = read_episodes(download("mp3d", [(geometry, geometry.start_near((80, 20)), 0)]))[0]
    house = episode.scene.annotations
    house.write_text(house.read_text().replace("toilet", "bathtub"))
    world = HabitatWorld(episode.searching_for("tub"), HabitatSetup())
    *_, last, outcome = stream_episode(world, make_policy("default", world, lambda: reasoner))
    assert outcome.success and "tub" in last.snapshot.seen.objects and "toilet" not in last.snapshot.seen.objects


@needs_habitat
def test_gibsons_real_view_points_lie_round_the_target_alone(download, example):
    geometry = GoalGeometry(example.whole, "toilet", CLEARANCE_M)
    start = geometry.start_near((80, 20))  # between the toilets and the scene's origin
    with opened(read_episodes(download("gibson", [(geometry, start, 0)]))[0]) as world:
        world.reset()
        assert world.metrics().shortest_m == pytest.approx(geometry.remaining_m[start], rel=0.25)


@needs_habitat
def test_a_real_start_is_moved_with_a_note_or_refused(download, example):
    episode = read_episodes(download("gibson"))[0]
    row, col = np.argwhere(example.whole.labels == example.whole.vocabulary.label("couch"))[0] * 0.05
    with opened(replace(episode, position=[col, 0.1, row])) as world:
        world.reset()
        assert world.notes[0].startswith("The start was moved 0.")
    for position, said in (([500, 0, 0], "start is over 1 m from"), ([col, 2.7, row], "no way from its start")):
        with opened(replace(episode, position=position)) as world, pytest.raises(BadEpisode, match=said):
            world.reset()


@needs_habitat
def test_real_labels_are_never_lost_in_silence(download, monkeypatch):
    episode = read_episodes(download("hm3d v1"))[0]
    downloads.write(episode.scene.config(), {"stages": {"paths": {".glb": ["train/*/*.glb"]}}})
    with opened(episode) as world, set_up_fault("read nothing from home.semantic.txt"):
        world.reset()
    episode.scene.annotations.unlink()
    monkeypatch.setattr(Detector, "labels", lambda _, vocabulary: set(range(len(vocabulary))))
    monkeypatch.setattr(Detector, "labelled", lambda _, frame, vocabulary: frame)
    with opened(episode) as world:
        world.reset()
        assert world.notes == [
            "Labels came from the detector facebook/detr-resnet-50, since home.basis.glb has no annotations."
        ]


@needs_habitat
def test_a_real_scene_that_is_damaged_is_a_bad_episode(download):
    episode = read_episodes(download("mp3d"))[0]
    episode.scene.path.write_bytes(episode.scene.path.read_bytes()[:999])
    with opened(episode) as world, pytest.raises(BadEpisode, match="cannot load its scene"):
        world.reset()
