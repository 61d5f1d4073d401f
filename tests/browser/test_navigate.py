import gzip
import json
import re

import numpy as np
from playwright.sync_api import expect

from dar_core.maps.packing import unpack_home
from dar_core.navigation.recording import Recording
from tests.browser.helpers import Tab, from_store, in_both_browsers, quick, reload, settle


def navigate(page, policy=None):
    tab = Tab(page, "navigate")
    expect(tab.status).to_contain_text("Click the map")
    tab.choose("Speed", "Fastest")
    if policy:
        tab.choose("Goal policy", policy)
    return tab


def actions(tab, folder):
    (lane,) = Recording.load(tab.save("recording", folder)).lanes
    return lane.policy, [shot["action"] for shot in lane.shots]


@in_both_browsers
def test_a_race_runs_names_its_winner_scrubs_saves_and_replays(page, tmp_path):
    tab = navigate(page)
    tab.choose("Race against", "Oracle (knows the way)")
    tab.do("start")
    tab.until("ended")
    expect(tab(".dar-facts p")).to_have_text(["Found the bed."] * 2)
    expect(tab.status).to_contain_text(re.compile("won: it walked .* m less|A tie"))
    tab.field("Episode step").fill("14")
    expect(tab.figure("Step")).to_have_text("14")
    file = tab.save("recording", tmp_path)
    assert [lane.policy for lane in Recording.load(file).lanes] == ["default", "oracle"]
    tab.choose("Home", "Villa")
    expect(tab.field("Target")).to_have_value("oven")
    (unzipped := tmp_path / "episode.json").write_bytes(gzip.decompress(file.read_bytes()))
    tab.upload(unzipped)
    expect(tab(".dar-facts p")).to_have_text(["Found the bed."] * 2)
    expect(tab.chosen("Home")).to_have_text("episode.json")
    expect(tab.field("Target")).to_have_value("bed")
    expect(tab("[data-do=drive]")).to_be_disabled()


@in_both_browsers
def test_click_to_start_drive_step_and_carry_the_step_to_imagine(page, tmp_path):
    tab = navigate(page)
    tab(".dar-stage canvas").first.click(position={"x": 120, "y": 330})
    tab.do("drive")
    expect(tab.status).to_contain_text("Hand back")
    for key in ("ArrowLeft", "Control+a", "a", "ArrowRight"):
        page.keyboard.press(key)
    tab("[data-action=right]").click()
    expect(tab.figure("Step")).to_have_text("4")
    expect(tab(".dar-facts h3").first).to_have_text("Driven by hand")
    tab.do("forward")
    expect(tab.figure("Step")).to_have_text("5")
    assert actions(tab, tmp_path) == ("default, with 4 steps by hand", [None, "left", "left", "right", "right", "left"])
    assert from_store(page, "state.episode.recording.lanes[0].shots[0].pose[1]") < 90
    assert tab.save("video", tmp_path).stat().st_size > 10_000
    tab.do("imagine")
    imagine = Tab(page, "imagine")
    expect(imagine.chosen("Example homes")).to_have_text("Family flat, step 5")
    imagine.until("done")
    carried = imagine.saved_map(tmp_path)
    assert 0 < carried.known.sum() < 12_000 and carried.labels[carried.position] == 1


def test_drive_takes_over_at_the_step_on_show_and_never_wipes_an_episode(page, tmp_path):
    tab = navigate(page)
    tab.do("start")
    tab.until("ended")
    _, whole = actions(tab, tmp_path)
    expect(tab.status).to_contain_text(f"Found the bed in {len(whole) - 1} steps")
    tab.field("Seed").fill("")
    tab.do("start")
    expect(tab.status).to_contain_text("Seed must be a whole number")
    tab.until("ended")
    tab.field("Episode step").fill("30")
    tab.do("drive")
    expect(tab.figure("Step")).to_have_text("30")
    for key in ("d", "Enter", "Enter"):
        page.keyboard.press(key)
    tab.until("ended")
    assert actions(tab, tmp_path) == ("default, with 2 steps by hand", [*whole[:31], "right", "stop"])
    tab.do("undo")
    assert actions(tab, tmp_path) == ("default", whole)


def test_an_episode_goes_on_through_a_lost_network_a_reload_and_a_restart(page, server, tmp_path):
    knowledge = Tab(page, "knowledge")
    knowledge("[data-score]").fill("0.123")
    tab = navigate(page, "Nearest frontier")
    tab.choose("Home", "Villa")
    tab.field("Missed objects").check()
    tab.choose("Speed", "3 steps/s")
    tab.do("start")

    def passes(step):
        expect(tab.field("Episode step")).to_have_value(re.compile("|".join(f"^{n}$" for n in range(step, 501))))

    def goes_on():
        passes(from_store(page, "state.episode.recording.lanes[0].shots.length") + 1)

    tab.until("live")
    goes_on()
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("out of reach")
    page.context.set_offline(False)
    goes_on()
    reload(page)
    goes_on()
    server.stop()
    server.start()
    goes_on()
    tab.do("stop")
    tab.until("stopped")
    expect(tab.chosen("Home")).to_have_text("Villa")
    interrupted = Recording.load(tab.save("recording", tmp_path))

    tab.choose("Speed", "Fastest")
    tab.do("start")
    passes(len(shots := interrupted.lanes[0].shots))
    straight = Recording.load(tab.save("recording", tmp_path))
    assert straight.home == interrupted.home and straight.lanes[0].shots[: len(shots)] == shots
    saved = json.loads(Tab(page, "knowledge").save("json", tmp_path).read_text())
    assert saved["semantic"]["chair"]["couch"] == 0.123


def test_from_imagine_keeps_what_was_painted_over_a_home(page, tmp_path, example):
    imagine = quick(page)
    imagine(".dar-chip:text-is('bottle')").click()
    imagine.drag(None, (0.35, 0.6))
    painted = imagine.saved_map(tmp_path)
    tab = navigate(page, "Nearest frontier")
    tab.do("painted")
    tab.do("drive")
    tab.until("live")
    expect(tab.chosen("Home")).to_have_text("Family flat, from Imagine")
    home = unpack_home(Recording.load(tab.save("recording", tmp_path)).home)
    assert np.array_equal(home.labels[painted.known], painted.labels[painted.known])
    assert not np.array_equal(home.labels, example.whole.labels)


def test_a_benchmark_row_opens_as_the_same_episode_and_shows_its_faults(page, dar, example, tmp_path):
    example.whole.save("flat.npz")
    code, printed = dar("bench navigation flat.npz --episodes 2 --workers 1 --out results --faults missed=0.55")
    assert code == 0, printed
    row = json.loads((tmp_path / "results/results.json").read_text())["rows"][1]
    tab = navigate(page)
    tab.upload(tmp_path / "results/results.json")
    tab("tbody tr").nth(1).click()
    tab.until("ended")
    expect(tab.figure("SPL")).to_have_text(f"{row['spl']:.2f}")
    expect(tab.figure("Step")).to_have_text(str(row["steps"]))
    expect(tab(".dar-faults small")).to_have_text(["0.55", "", "", ""])
    expect(tab.chosen("Home")).to_have_text(row["home"])


def test_the_habitat_recording_replays_and_a_failed_start_leaves_the_home_usable(page):
    tab = navigate(page)
    tab.do("recorded")
    expect(tab(".dar-facts p").first).to_contain_text("Found the")
    tab.do("home")
    tab.choose("Simulator", "Habitat")
    expect(tab(".dar-note")).to_contain_text(re.compile("Found habitat-sim|was not found.*--habitat-python"))
    tab.field("Pose drift").check()
    tab.do("start")
    expect(tab.status).to_contain_text("Sensor faults belong to the built-in simulator")
    settle(page)
    tab(".dar-stage canvas").first.click(position={"x": 120, "y": 330})
    assert from_store(page, "state.home.start")
    expect(tab.status).to_contain_text("Click the map")


def test_a_search_for_a_word_shows_its_scores_its_events_and_what_it_wasted(page, tmp_path):
    tab = navigate(page)
    tab.choose("Home", "One bedroom")
    expect(tab.field("Target")).to_have_value("couch")
    tab.seek("piano")
    expect(tab.field("Target")).to_have_attribute("aria-expanded", "false")
    tab.do("start")
    expect(tab.status).to_contain_text("This home has no piano")
    tab.seek("towels")
    expect(tab.field("Target")).to_have_value("towel")
    tab.do("start")
    tab.until("ended")
    expect(tab(".dar-facts p").first).to_have_text("Found the towel.")
    (lane,) = Recording.load(file := tab.save("recording", tmp_path)).lanes
    expect(tab(".dar-waste").first).to_contain_text(re.compile(r"Wasted:.*\d m (exploring|approaching)"))
    tab.upload(file)
    expect(tab.chosen("Home")).to_have_text(file.name)
    step = next(
        shot for shot in lane.shots if any("score" in each for each in (shot["thought"] or {}).get("frontiers", []))
    )
    tab.field("Episode step").fill(str(step["step"]))
    best = max(each.get("score", 0) for each in step["thought"]["frontiers"])
    expect(tab(".dar-scores tr").nth(1)).to_contain_text(f"Goal{best:.2f}")
    box = tab.field("Episode step").bounding_box()
    tab.field("Episode step").hover(
        position={"x": 2 + (box["width"] - 4) * step["step"] / lane.outcome["steps"], "y": 9}
    )
    expect(tab.field("Episode step")).to_have_attribute("title", f"Step {step['step']}: explore, decision")
    tab.field("Episode step").fill(str(lane.outcome["steps"]))
    assert "trail: nearer" in tab.save_figure("svg", tmp_path).read_text()
    tab.field("Episode step").fill(str(step["step"]))
    tab.do("imagine")
    Tab(page, "imagine").until("done")
