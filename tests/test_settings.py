import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from dar_core import InputError, Reasoner, SemanticMap, Settings
from dar_core.diffusion import checkpoint
from dar_core.diffusion.network import NetworkConfig
from dar_core.reasoning.settings_file import SettingsFile

STORED = Path(__file__).parent / "stored"
PRESETS = {
    "default": Settings(),
    "paper": Settings.paper(steps=24, resample=2),  # the same recipe, with fewer calls
    "paper-short": Settings.paper_short(steps=20),
    "navigation": Settings.navigation(),
}
OTHER_VALUES = {
    "seed": [1],
    "samples": [2],
    "steps": [13],
    "global_bias": [3],
    "local_bias": [3],
    "resample": [4],
    "jump": [2],
    "bias_spread": [2],
    "sustain_bias": [False],
    "stop_bias": [False, True],
    "order": [1, 2],
    "small_boost": [2],
    "windows": [1, 3],
    "close_home": [False, True],
    "eta": [0.3],
    "temperature": [0.2],
    "spacing": ["even", "focused"],
    "show_seen": [False, True],
    "framing": ["fit", "window"],
    "epsilon": [2],
    "zone_m": [6],
    "base_rate": ["counted", "network"],
    "distance": ["walking"],
    "fall_off_m": [4],
    "zero_diagonal": [False],
    "discount_seen": [1],
    "least_confidence": [0.9],
    "goal_rule": ["expected cost", "imagined target"],
    "finish": [False, True],
    "radius_m": [0.7],
}


@pytest.fixture(scope="module")
def small():
    """A barely trained network on a small canvas, which is quick."""
    return Reasoner.load(STORED / "checkpoint-1.safetensors")


def traces(reasoner, seen, settings):
    *steps, result = reasoner.stream(seen, "bed", settings=settings)
    noisy, predictions = [(each.step.t, each.step.x.numpy().tobytes()) for each in steps], result.frontiers
    return noisy, result.belief.tobytes(), result.explanation, [(each.scores, each.predicted) for each in predictions]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_acts_or_is_refused(small, example, preset):
    base, refused = PRESETS[preset], set()
    before = traces(small, example.seen, base)
    for name in (field.name for field in fields(Settings) if field.name != "windows"):  # it needs a large building
        changed = replace(base, **{name: next(to for to in OTHER_VALUES[name] if to != getattr(base, name))})
        try:
            assert traces(small, example.seen, changed) != before, name
        except InputError as error:
            assert name in str(error) and traces(small, example.seen, changed.effective()) == before
            refused.add(name)
    ours = {"epsilon", "jump"}
    assert refused == {"default": ours, "navigation": ours | {"temperature", "order", "small_boost"}}.get(
        preset, {"least_confidence", "zone_m"}
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"global_bias": 0, "bias_spread": 2},
        {"global_bias": 0, "local_bias": 0, "sustain_bias": False},
        {"eta": 0, "temperature": 0.3},
        {"steps": 1, "resample": 3},
        {"steps": 6, "resample": 2, "jump": 9},
    ],
)
def test_a_setting_that_another_has_switched_off_is_refused(small, room, changes):
    with pytest.raises(InputError, match=f"{list(changes)[-1]}=.* would do nothing"):
        small.reason(room, "bed", settings=Settings(**changes))
    assert small.reason(room, "bed", settings=Settings(**changes).effective()).goal


def test_the_papers_network_is_read_as_one_that_is_not_shown_the_map(reasoner, room):
    blind = Reasoner(checkpoint.build(NetworkConfig("guided", 32, 0.5, (32, 32), 1)).eval(), reasoner.matrix)
    asked, meant = (blind.reason(room, "bed", settings=Settings.navigation(show_seen=shown)) for shown in (True, False))
    assert np.array_equal(asked.belief, meant.belief) and "show_seen is off" in asked.notes[0] and not meant.notes


def test_steps_that_the_schedule_has_no_room_for_are_noted(small, room):
    assert "of the 2000 steps" in small.reason(room, "bed", settings=Settings.navigation(steps=2000)).explanation


def imagine(dar, line):
    code, printed = dar(f"imagine {line} --json --checkpoint {STORED / 'checkpoint-1.safetensors'}")
    assert code == 0, printed
    return json.loads(printed)


def test_a_saved_position_holds_on_its_own_map_however_padded_and_on_no_other(dar, room):
    first = imagine(dar, "room.npz --target bed --position 70,90 --out picture.png --save-settings s.json")
    assert imagine(dar, "room.npz --settings s.json")["position"] == [70, 90]
    assert imagine(dar, "picture.png --settings s.json")["position_m"] == first["position_m"]
    room.labels[62:66, 170:174] = 3
    room.save("other.npz")
    other = imagine(dar, "other.npz --settings s.json")
    assert other["position"] == [99, 100] and "another map" in other["explanation"]


def test_a_position_written_by_hand_is_used(dar):
    Path("s.json").write_text('{"target": "bed", "position": [70, 90]}')
    assert imagine(dar, "room.npz --settings s.json")["position"] == [70, 90]


def test_an_earlier_versions_file_runs_without_what_came_later():
    settings = SettingsFile.load(STORED / "settings-1.json").settings
    assert (settings.order, settings.stop_bias, settings.close_home, settings.small_boost) == (1, False, False, 0)


def test_a_version_1_setting_that_never_acted_still_opens(tmp_path):
    (tmp_path / "s.json").write_text('{"version": 1, "epsilon": 2, "seed": 5}')
    assert SettingsFile.load(tmp_path / "s.json").settings == Settings(seed=5)


def test_what_was_moved_or_assumed_in_an_episode_is_said(dar, example):
    np.save("home.npy", example.whole.labels)
    wall = np.argwhere(SemanticMap.load("home.npy").labels == 2)[0]
    code, printed = dar(f"navigate home.npy --target bed --policy nearest --start {wall[0]},{wall[1]} --json")
    scale, classes, start = json.loads(printed)["notes"]
    assert code == 0 and "5 cm" in scale and "gibson" in classes and "start was moved" in start


@pytest.mark.parametrize(
    "line",
    [
        "imagine room.npz --target tv --position 1,1 --position-m 1,1",
        "navigate room.npz --target tv --detector x",
        "homes --from room.npz --area 50",
        "train --generated 0.5",
        "knowledge --out m.json --count-homes 1 --model x",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(dar, line):
    code, printed = dar(line)
    assert code == 2 and line.split()[-2] in printed
