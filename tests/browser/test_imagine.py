import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dar_core import SemanticMap, Settings
from dar_core.evaluation.benchmarks.demonstrations import OPENING
from dar_core.maps.frame import Frame
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN, WALL
from dar_core.reasoning.settings_file import SettingsFile
from tests.browser.helpers import Tab, from_store, in_both_browsers, quick, reload, settle


@in_both_browsers
def test_paint_run_and_repeat_the_run_from_what_was_saved(page, tmp_path, reasoner):
    tab = quick(page, samples=2)
    tab.do("blank")
    tab.drag("room", (0.3, 0.3), (0.7, 0.6))
    tab(".dar-chip:text-is('floor')").click()
    tab.drag(None, (0.7, 0.42), (0.7, 0.48))
    tab.drag("wall", (0.3, 0.5), (0.4, 0.505))
    tab(".dar-chip:text-is('couch')").click()
    tab.drag(None, (0.5, 0.37))
    tab.drag("agent", (0.5, 0.5))
    page.mouse.move(*tab.spot(0.5, 0.37))
    expect(tab(".dar-editor .dar-readout")).to_have_text(re.compile(r"couch row \d+, column \d+"))
    tab.type("Body radius, m", 0.1)
    tab.imagine()

    seen = tab.saved_map(tmp_path)
    assert set(np.unique(seen.labels)) == {FLOOR, WALL, GIBSON.label("couch"), UNKNOWN}
    assert (seen.labels == GIBSON.label("couch")).sum() == 40 * 18 and seen.labels[seen.position] == FLOOR
    request = SettingsFile.load(tab.save("settings.json", tmp_path))
    assert request.settings == replace(OPENING, samples=2, steps=3, radius_m=0.1)
    again = reasoner.reason(reasoner.padded(seen, request.settings)[0], request.target, settings=request.settings)
    expect(tab.status).to_have_text(again.explanation)
    tab.field("Sample 2").click()
    assert np.array_equal(again.completed[1], tab.saved_map(tmp_path, "imagined.npz").labels)
    assert Image.open(tab.save("denoising.gif", tmp_path)).n_frames == 3
    saved = tab.save_figure("png", tmp_path)
    assert SemanticMap.load(saved).known.sum() == seen.known.sum()


@in_both_browsers
def test_erase_fill_undo_redo_and_reload(page, tmp_path):
    tab = quick(page)
    first = tab.saved_map(tmp_path)
    tab.drag("erase", (0.1, 0.5), (0.9, 0.5))
    erased = tab.saved_map(tmp_path)
    assert erased.known.sum() < first.known.sum()
    tab(".dar-chip:text-is('outside')").click()
    tab.drag("fill", (0.3, 0.5))
    assert tab.saved_map(tmp_path).known.sum() > first.known.sum()
    for key in ("Control+z", "Control+z", "Control+y"):
        page.keyboard.press(key)
    tab("[data-layer=frontiers]").check()
    reload(page)
    assert np.array_equal(tab.saved_map(tmp_path).labels, erased.labels)
    expect(tab.chosen("Example homes")).to_have_text("Family flat")
    expect(tab("[data-layer=frontiers]")).to_be_checked()
    settle(page)
    assert from_store(page, "state.run.inputs.map.id === state.map.id")
    tab.do("undo")
    assert np.array_equal(tab.saved_map(tmp_path).labels, first.labels)


def test_one_finger_paints_two_zoom_and_a_swipe_does_not_walk(page, tmp_path):
    tab = Tab(page, "imagine")
    tab.swipe([(0.3, 0.5), (0.7, 0.5)])
    settle(page)
    expect(tab("[data-do=undo]")).to_be_disabled()
    tab.do("blank")
    tab.swipe([(0.3, 0.3), (0.7, 0.7)])
    large = tab.saved_map(tmp_path).known.sum()
    page.keyboard.press("Control+z")
    tab.swipe([(0.4, 0.5), (0.3, 0.5)], [(0.6, 0.5), (0.7, 0.5)])
    tab.swipe([(0.3, 0.3), (0.7, 0.7)])
    assert 3.5 < large / tab.saved_map(tmp_path).known.sum() < 4.5


def test_the_timeline_plays_the_chosen_sample_and_as_cells_asks_nothing_of_the_server(page):
    tab, requests = Tab(page, "imagine"), []
    page.get_by_role("button", name="Cells").click()
    settle(page)
    page.on("request", lambda request: requests.append(request.url))
    caption, canvas = tab(".dar-viewer .dar-caption"), tab(".dar-viewer .dar-stage > canvas")
    tab.field("Denoising step").fill("4")
    expect(caption).to_contain_text("step 5 of")
    expect(tab(".dar-inset")).to_be_visible()
    drawn = "canvas => new Promise(done => requestAnimationFrame(() => done(canvas.toDataURL())))"
    first = canvas.evaluate(drawn)
    tab.field("Sample 2").click()
    expect(caption).to_have_text(re.compile("Sample 2 of 4.*step 5 of"))
    assert canvas.evaluate(drawn) != first
    tab.do("forward")
    expect(caption).to_contain_text("step 6 of")
    tab.do("play")
    expect(caption).to_have_text("Sample 2 of 4")
    assert requests == []


def test_the_papers_recipe_streams_stops_and_is_dropped_with_its_map(page):
    tab = Tab(page, "imagine")
    tab.choose("Recipe", "Paper, full")
    expect(tab("#dar-run")).to_contain_text("about")
    page.evaluate("for (const id of ['dar-run', 'dar-stop']) document.getElementById(id).click()")
    settle(page)
    expect(tab.status).to_contain_text("The settings have changed")
    tab.do("run")
    expect(tab(".dar-viewer .dar-caption")).to_contain_text("of 4910")
    tab.do("stop")
    tab.until("stopped")
    tab.field("Denoising step").fill("0")
    expect(tab(".dar-viewer .dar-caption")).to_contain_text("step 1 of 4910")
    tab.do("run")
    tab.choose("Example homes", "Villa")
    expect(tab.status).to_contain_text("press Imagine for the whole home")
    expect(tab(".dar-viewer .dar-caption")).to_have_text("At a glance")
    expect(tab("[data-save='imagined.npz']")).to_be_disabled()


def test_an_idle_page_draws_nothing_and_sets_no_timer(page):
    page.add_init_script("""
        window.asked = 0;
        for (const name of ["requestAnimationFrame", "setTimeout", "setInterval"]) {
            const original = window[name];
            window[name] = (work, ms) => original((...given) => { window.asked++; work(...given); }, ms);
        }
    """)
    reload(page)
    quick(page).imagine()
    counts = [0]
    while len(counts) < 12 and (len(counts) < 2 or counts[-1] != counts[-2]):
        page.wait_for_timeout(1000)
        counts.append(page.evaluate("asked"))
    assert counts[-1] == counts[-2] > 0
    assert page.evaluate("document.getAnimations().filter(each => each.playState === 'running').length") == 0


def test_save_writes_the_settings_as_they_stand_and_a_wrong_one_is_named(page, tmp_path):
    tab = Tab(page, "imagine")
    tab.seek("toilet")
    tab.field("Seed").fill("41")
    tab.field("Global bias").uncheck()
    tab.field("Target").focus()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    saved = tab.saved_settings(tmp_path)
    assert (saved["target"], saved["seed"], saved["global_bias"]) == ("toilet", 41, 0)
    tab.field("Steps").fill("")
    tab.do("run")
    expect(tab.status).to_have_text("Steps must be a whole number from 1 to 2,000.")
    tab.field("Steps").fill("1")
    expect(tab.status).not_to_have_attribute("data-tone", "problem")
    expect(tab("[data-setting=resample]")).to_have_attribute("data-inert", re.compile("two steps or more"))
    tab.field("Resampling").check()
    tab.field("Resampling's repeats").fill("")
    tab.field("Resampling's repeats").press_sequentially("10")
    tab.field("Steps").fill("6")
    tab(".dar-more summary").click()
    tab.choose("Spacing of steps", "even")
    saved = tab.saved_settings(tmp_path)
    assert (saved["resample"], saved["spacing"]) == (10, "even")


def test_undoing_a_load_brings_back_the_name_the_target_the_view_and_the_result(page):
    tab = Tab(page, "imagine")
    page.get_by_role("button", name="Cells").click()  # a plan comes a moment after its map
    settle(page)
    told, view = tab.status.inner_text(), tab(".dar-editor .dar-stage").screenshot()
    quick(page).field("Example homes").focus()
    tab.choose("Example homes", "Villa")
    expect(tab.field("Target")).to_have_value("oven")
    page.keyboard.press("Control+z")
    expect(tab.field("Steps")).to_have_value("3")
    expect(tab.chosen("Example homes")).to_have_text("Family flat")
    expect(tab.field("Target")).to_have_value("bed")
    quick(page, Settings().samples, Settings().steps)
    settle(page)
    expect(tab.status).to_have_text(told)
    assert tab(".dar-editor .dar-stage").screenshot() == view


def test_a_whole_home_says_why_it_is_hidden_and_is_revealed_by_walking(page, tmp_path, example):
    example.whole.save(tmp_path / "whole.png")
    tab = quick(page)
    tab.upload(tmp_path / "whole.png")
    expect(tab(".dar-opened")).to_contain_text("Nothing in it is unknown")
    before = tab.saved_map(tmp_path)
    tab.drag("walk", (0.9, 0.1))
    settle(page)
    after = tab.saved_map(tmp_path)
    assert before.known.sum() < after.known.sum() < after.labels.size and after.position != before.position


def test_a_bad_file_is_explained_and_the_painting_survives(page, tmp_path):
    tab = Tab(page, "imagine")
    tab.drag("brush", (0.2, 0.1), (0.4, 0.1))
    before = tab.saved_map(tmp_path)
    np.savez(tmp_path / "bad.npz", **{"<b>grid": np.ones((3, 3))})
    tab.upload(tmp_path / "bad.npz")
    expect(tab.status).to_contain_text("no array named 'labels' (it has: <b>grid)")
    assert np.array_equal(tab.saved_map(tmp_path).labels, before.labels)


@in_both_browsers
def test_a_ros_map_is_described_before_it_runs_and_its_goal_is_in_its_own_frame(page, tmp_path, room):
    tab = quick(page)
    replace(room, frame=Frame(100, -50)).save(tmp_path / "robot.yaml")
    tab.upload(tmp_path / "robot.yaml")
    expect(tab.status).to_contain_text("Choose both files together")
    tab.upload([tmp_path / "robot.pgm", tmp_path / "robot.yaml"])
    expect(tab(".dar-opened")).to_contain_text("a ROS map of robot.pgm: 200 × 260 cells of 5 cm")
    tab.until("idle")
    tab.do("accept")
    expect(tab.status).to_contain_text(re.compile(r"x = 10[349]\.\d\d m, y = -5[45]\.\d\d m"))
    assert tab.saved_map(tmp_path, "map-ros.zip").metres((0, 0)) == pytest.approx((100.025, -50.025))


def test_a_floor_and_a_cell_size_can_be_chosen(page, tmp_path, room):
    tab = Tab(page, "imagine")
    floors = np.stack([room.labels, room.labels[::-1]])
    np.save(tmp_path / "batch.npy", floors[:, None] == np.arange(1, 18)[:, None, None])
    tab.upload(tmp_path / "batch.npy")
    tab("[data-floor]").select_option("1")
    expect(tab(".dar-opened")).to_contain_text("floor 1 (it has 0, 1)")
    tab("[data-cell]").fill("500")
    tab.do("accept")
    expect(tab.status).to_have_text("Cell size in cm must be a number from 1 to 100.")
    tab("[data-cell]").fill("10")
    tab("[data-cell]").press("Enter")
    settle(page)
    saved = tab.saved_map(tmp_path)
    assert saved.cell_m == 0.1 and np.array_equal(saved.labels, floors[1])


def test_an_ambiguous_file_asks_for_one_word(page, tmp_path, ambiguous):
    tab = quick(page)
    tab.upload(ambiguous)
    expect(tab.status).to_have_attribute("data-tone", "problem")
    tab(".dar-question button:has(b:text-is('mp3d'))").click()
    expect(tab.chosen("Example homes")).to_have_text(ambiguous.name)
    expect(tab(".dar-question")).to_be_hidden()
    tab.do("reveal")
    assert tab.saved_map(tmp_path).objects == ["couch"]


def test_settings_bring_their_position_alone_or_with_their_map(page, tmp_path, room):
    tab = Tab(page, "imagine")
    room.save(tmp_path / "room.npz")
    for name, position in (("one.json", (70, 90)), ("two.json", (120, 160))):
        SettingsFile.of(replace(room, position=position), "sofa", Settings(samples=1, steps=2)).save(tmp_path / name)
    tab.upload([tmp_path / "one.json", tmp_path / "room.npz"])
    expect(tab.field("Steps")).to_have_value("2")
    expect(tab.field("Target")).to_have_value("couch")
    assert tab.saved_map(tmp_path).position == (70, 90)
    tab.upload(tmp_path / "two.json")
    expect(tab.status).to_contain_text("Loaded the settings in two.json")
    assert tab.saved_map(tmp_path).position == (120, 160)


def test_an_agent_in_the_unknown_is_moved_with_a_word(page):
    tab = quick(page)
    tab.drag("agent", (0.5, 0.9))
    tab.imagine()
    assert from_store(page, "state.run.result.position") != from_store(page, "state.map.sheet.position")
    expect(tab.status).to_contain_text(re.compile("moved|starts"))


@in_both_browsers
def test_the_tabs_and_a_room_can_be_reached_by_keyboard(page, tmp_path):
    tab = Tab(page, "imagine")
    page.get_by_role("tab", name="Imagine").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_have_attribute("aria-label", "Navigate")
    for key in ("ArrowLeft", *["Tab"] * 6, "Enter", "Tab", "Space", *["ArrowRight", "ArrowDown"] * 12, "Space"):
        page.keyboard.press(key)
    saved = tab.saved_map(tmp_path)
    assert 4 < saved.area_m2((saved.labels == FLOOR).sum()) < 10 and (saved.labels == WALL).any()
