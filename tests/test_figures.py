"""Figures as files, from Python, from the commands and from what the page sends."""

import base64
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from dar_core import InputError, SemanticMap, Settings, save_figure
from dar_core.drawing.colours import LAYERS, inks
from dar_core.drawing.items import Home, Panel, placed
from dar_core.drawing.panels import stage_panels, step_panels
from dar_core.maps.packing import pack, pack_map
from dar_core.maps.vocabulary import FLOOR, GIBSON, HM3D, UNKNOWN
from dar_core.reasoning.disagreement import disagreement
from dar_core.ui.budget import Budget
from dar_core.ui.drawing.calls import DrawingCalls
from dar_core.ui.hosting import PUBLIC_LIMITS
from dar_core.ui.jobs import Job
from dar_core.ui.messages import pack_sheet
from dar_core.ui.tabs import Services

QUICK = "default:steps=3"


@pytest.fixture(scope="module")
def result(reasoner, example):
    settings = Settings(samples=2, steps=3)
    return reasoner.reason(reasoner.padded(example.seen, settings)[0], example.target, settings=settings)


def words(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def share_of(path, rgb):
    return (np.asarray(Image.open(path).convert("RGB")) == rgb[:3]).all(axis=-1).mean()


def test_the_legend_names_what_is_drawn_and_nothing_else(result, tmp_path):
    save_figure(result, path := tmp_path / "a.svg", ["disagreement", "goal"])
    shown = set(words(path))
    assert {"seen", "imagined", "goal", "all differ"} <= shown and not {"path", "belief: 0"} & shown
    assert shown & set(GIBSON.objects) == set(result.sample().objects)
    save_figure(result, path, "belief")
    assert f"{float(f'{100 * result.peak_belief:.2g}'):g}%" in words(path)
    save_figure(result, path, "none", legend=False)
    assert len(words(path)) == 1  # the scale bar's


def test_each_panel_gives_its_own_peak_of_belief(result, tmp_path):
    faint = replace(result, belief=result.belief * 0.02 / result.peak_belief)
    save_figure([result, faint], path := tmp_path / "a.svg", ["belief"])
    assert {"peak 2%", "its peak"} <= set(words(path))


def test_changes_are_marked_against_the_first_result(result, tmp_path):
    completed = result.completed.copy()
    completed[0, :40, :30] = GIBSON.label("bed")
    save_figure([result, replace(result, completed=completed)], path := tmp_path / "a.svg", ["changes"])
    assert {"appeared", "vanished", "moved"} & set(words(path)) == {"appeared"}


def test_a_users_words_stay_words_on_a_solid_ground(room, tmp_path):
    caption = r"<script>&amp; $\frac{$ 50% é" + "\0\x1b"
    save_figure({"</text> $x_$": room}, path := tmp_path / "a.svg", caption=caption)
    assert {"</text> $x_$", caption[:-2]} <= {text.strip() for text in words(path)}
    assert "fill: #ffffff" in re.search(r"<path [^>]*>", path.read_text(encoding="utf-8"))[0]


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_the_same_figure_is_the_same_file(room, tmp_path, suffix, start):
    for name in "ab":
        save_figure(room, tmp_path / f"{name}.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)
    assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


@pytest.mark.parametrize("look", ["plan", "cells"])
def test_a_picture_tells_seen_from_imagined_and_opens_as_its_map(result, tmp_path, look):
    save_figure(result, path := tmp_path / "a.png", "none", look=look, legend=False)
    floor = result.completed[0] == FLOOR
    ink = "fill" if look == "plan" else "cell"
    seen, imagined = (share_of(path, inks(GIBSON, table)[ink][FLOOR]) for table in ("seen", "imagined"))
    assert seen / (seen + imagined) == pytest.approx(result.seen.known[floor].mean(), abs=0.03)
    assert np.array_equal(SemanticMap.load(path).labels, result.seen.labels)


def test_a_panel_draws_nothing_past_its_frame(tmp_path):
    floor = np.full((300, 300), FLOOR, np.uint8)
    panels = [Panel("", 0.05, [Home(floor, "imagined", placed(), floor)], (100, 100, 200, 200)), Panel("", 0.05, [])]
    save_figure(panels, path := tmp_path / "a.png", legend=False, columns=2)
    assert 0.35 < share_of(path, inks(GIBSON, "seen")["fill"][FLOOR]) < 0.5
    assert 0.35 < share_of(path, ImageColor.getrgb(LAYERS["unknown"])) < 0.5


@pytest.mark.parametrize("labels", [np.full((1, 1), UNKNOWN), np.zeros((3, 900)), np.full((900, 2), FLOOR)])
def test_an_odd_map_is_still_a_figure(labels, tmp_path):
    save_figure(SemanticMap(labels), path := tmp_path / "a.png")
    assert max(Image.open(path).size) <= 2100


def test_what_cannot_be_drawn_is_refused_by_name(room, result, tmp_path):
    other = replace(room, vocabulary=HM3D)
    for shown, name, options, cause in (
        (room, "a.jpg", {}, "must end in"),
        (room, "a.svg", {"layers": "beleif"}, "no layer called 'beleif'"),
        (room, "a.svg", {"look": "3d"}, "plan or cells"),
        (room, "a.svg", {"caption": "a" * 1001}, "1,000 letters"),
        (result, "a.svg", {"sample": 2}, "no sample 2"),
        ([], "a.svg", {}, "1 to 64 panels"),
        ([room, other], "a.svg", {}, "same classes"),
        (room.labels, "a.svg", {}, "not a ndarray"),
    ):
        with pytest.raises(InputError, match=cause):
            save_figure(shown, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_disagreement_is_the_share_of_pairs_that_differ():
    samples = np.array([[1, 1, 1, 1], [1, 1, 1, 2], [1, 1, 2, 2], [0, 1, 2, 3]], np.uint8).T[:, None]
    assert disagreement(samples)[0].tolist() == [0, 127, 170, 255]
    assert not disagreement(samples[:1]).any()


def test_the_steps_and_stages_are_those_of_the_run(reasoner, example):
    settings = Settings.paper_short(steps=6, resample=0)
    noisy, guesses, result = step_panels(reasoner.stream(example.seen, "bed", settings=settings), 4)
    levels = [int(panel.title.rpartition(" ")[2]) for panel in noisy]
    assert len(guesses) == 4 and levels == sorted(set(levels), reverse=True) and levels[0] == 1000
    _, cropped, rescaled, padded = (panel.items[0].grid for panel in stage_panels(result.seen, result.canvas))
    assert (cropped != UNKNOWN).sum() == example.seen.known.sum()
    assert max(rescaled.shape) == pytest.approx(len(padded) / settings.epsilon, abs=2)
    assert np.array_equal(padded, result.canvas.project(example.seen.labels))


@pytest.mark.parametrize(
    ("line", "titles"),
    [
        ("imagine room.npz --target towel --steps 2 --samples 1 --layers path --caption Here", ["Here", "path"]),
        ("figure map room.npz home.npz --look cells", ["room", "home"]),
        (f"figure compare room.npz --target tv --run A={QUICK} --seeds 2 --noise tv", ["A, seed 1", "raised"]),
        (f"figure steps --target tv --run {QUICK} --count 2", [QUICK, "Predicted x₀"]),
        (f"figure stages room.npz --target tv --run {QUICK}", ["Cropped to 84 × 104", "Long-term goal"]),
        (f"figure masked home.npz --run {QUICK}", ["Masked input", "Result", "Truth"]),
        ("figure episode home.npz --target bed --policy nearest --moments 2", ["true target", "shortest way"]),
    ],
)
def test_each_command_draws_its_figure(dar, line, titles):
    Path("home.npz").write_bytes((Path(__file__).parents[1] / "assets/homes/10-one-bedroom.npz").read_bytes())
    code, printed = dar(f"{line} --out a.svg")
    assert code == 0, printed
    assert set(titles) <= set(words("a.svg"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("imagine room.npz --target tv --out a.npz --caption Here", "are for a figure"),
        ("figure map room.png --out room.png", "a file that this command reads"),
        ("figure compare --target tv --seeds 16 --noise tv --out a.svg", "would have 128"),
        ("figure steps --target tv --run fast --out a.svg", "Unknown preset"),
        ("figure episode room.npz --out a.svg", "Give --target"),
    ],
)
def test_a_command_refuses_before_it_works(dar, room, line, cause):
    room.save("room.png")
    code, printed = dar(line)
    assert code == 2 and cause in printed


def test_a_recording_from_an_earlier_release_is_drawn(dar):
    code, printed = dar(f"figure episode {Path(__file__).parent}/stored/recording-1.json.gz --moments 2 --out a.svg")
    assert code == 0 and "trail: start" in words("a.svg"), printed


def test_the_pages_calls_draw_its_items_within_a_visitors_budget(reasoner, room, tmp_path):
    calls = DrawingCalls(Services(reasoner))
    home = {"kind": "home", "grid": pack_map(room), "table": "seen", "toSheet": placed()}
    noise = {**home, "grid": pack(np.random.default_rng(0).integers(3, size=(700, 700)))}
    request = {"format": "png", "look": "plan", "legend": True, "caption": "", "columns": None, "canvas": None}
    request |= {"sheet": pack_sheet(room), "thing": None}

    def panels(*items):
        return [{"title": "", "cellM": 0.05, "items": list(items)}]

    with Job(Budget(PUBLIC_LIMITS, clock=lambda: 0)) as job:
        plan, none = calls.plans(job, homes=[home, noise], cellM=0.05)["plans"]
        assert [role for role, _, _ in plan["shapes"]] == ["area", "wall"] and none is None
        (path := tmp_path / "a.png").write_bytes(base64.b64decode(calls.figure(job, panels(home), **request)["data"]))
        assert np.array_equal(SemanticMap.load(path).labels, room.labels)
        with pytest.raises(InputError, match="than you have left"):
            job.budget.require(PUBLIC_LIMITS.calls)
        huge = {**home, "grid": {**home["grid"], "height": 1500, "width": 1500}}
        with pytest.raises(InputError, match="memory"):
            calls.figure(job, panels(*[huge] * 30), **request)
