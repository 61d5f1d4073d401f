import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dar_core import SemanticMap

ROOT = Path(__file__).parents[1]


def test_imagine_reports_cells_of_the_map_that_it_was_given(dar, room):
    code, printed = dar("imagine room.npz --target Sofa --steps 5 --out new/done.npz --animation run.gif --json")
    report, done = json.loads(printed), SemanticMap.load("new/done.npz")
    assert (
        code == 0 and report["target"] == "couch" and report["path"][0] == [99, 100] and report["goal"][1] in (78, 181)
    )
    top, left = report["offset"]
    assert np.array_equal(done.labels[top : top + 200, left : left + 260][room.known], room.labels[room.known])
    assert Image.open("run.gif").n_frames == 5


def test_saved_settings_repeat_a_run(dar):
    dar("imagine room.npz --target tv --preset paper --steps 8 --position 70,90 --out a.npy --save-settings s.json")
    dar("imagine room.npz --settings s.json --out b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


def test_a_picture_loads_as_the_map_that_it_shows(dar, room):
    dar("imagine room.npz --target tv --steps 3 --out picture.png")
    back = SemanticMap.load("picture.png")
    assert np.array_equal(back.labels[back.known], room.labels[room.known])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("imagine nowhere.npz --target tv", "no such file"),
        ("imagine room.npz --target zither", "Unknown target 'zither'"),
        ("imagine room.npz --target tv --out x.jpg", "must end in"),
        ("imagine room.npz --target tv --out room.npz", "overwrite"),
        ("imagine room.npz --target tv --position 3", "ROW,COL"),
        ("imagine room.npz --target tv --samples 9999", "samples must be"),
        ("imagine room.npz --target tv --device abacus", "abacus"),
        ("homes --area 900", "25 to 250"),
    ],
)
def test_mistakes_get_a_message(dar, line, cause):
    code, printed = dar(line)
    assert code == 2 and cause in printed


def test_homes_writes_whole_and_partial_maps(dar):
    assert dar("homes --out h --count 2 --sheet sheet.png")[0] == 0
    assert [SemanticMap.load(path).known.all() for path in sorted(Path("h").glob("*.npz"))] == [
        False,
        True,
        False,
        True,
    ]


def test_the_command_starts_without_the_heavy_libraries():
    check = "import sys, dar_core.cli; assert not {'torch', 'gradio'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0


def test_a_built_wheel_imagines_outside_the_checkout(tmp_path, room):
    room.save(tmp_path / "room.npz")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    outside = {
        "cwd": tmp_path,
        "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        "check": True,
        "text": True,
    }
    where = "from dar_core.resources import shipped; print(shipped('checkpoints'))"
    assert str(tmp_path) in subprocess.run([sys.executable, "-c", where], capture_output=True, **outside).stdout
    subprocess.run([tmp_path / "site/bin/dar", "imagine", "room.npz", "--target", "bed", "--out", "o.png"], **outside)
    assert Image.open(tmp_path / "o.png").width > 500
