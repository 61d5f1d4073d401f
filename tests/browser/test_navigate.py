import json
import re

from playwright.sync_api import expect

from dar_core import SemanticMap
from dar_core.navigation.recording import Recording
from tests.browser.helpers import Tab


def start(page):
    tab = Tab(page, "navigate")
    expect(tab.status).to_contain_text("Click the map")
    tab("[data-speed]").select_option("60")
    return tab


def figure(tab, name):
    return tab(".dar-lane").first.locator(f"dt:text-is('{name}') + dd")


def test_a_race_runs_scrubs_saves_and_replays(page, tmp_path):
    tab = start(page)
    tab.choose("Race against", "Nearest frontier")
    page.locator("#dar-episode-start").click()
    tab.until("ended")
    expect(tab(".dar-facts p")).to_have_text(["Found the bed."] * 2)
    page.get_by_label("Episode step").fill("14")
    expect(figure(tab, "Step")).to_have_text("14")
    file = tab.save("recording", tmp_path)
    assert [lane.policy for lane in Recording.load(file).lanes] == ["default", "nearest"]
    assert tab.save("video", tmp_path).stat().st_size > 10_000
    tab("[data-do=home]").click()
    tab.upload(file)
    expect(tab.status).to_contain_text("Replaying")
    expect(tab(".dar-facts p")).to_have_text(["Found the bed."] * 2)


def test_click_to_start_drive_step_and_carry_the_moment_to_imagine(page, tmp_path):
    tab = start(page)
    tab(".dar-stage canvas").first.click(position={"x": 120, "y": 330})
    tab("[data-do=drive]").click()
    expect(figure(tab, "Step")).to_have_text("0")
    for key in ("ArrowLeft", "a", "ArrowRight"):
        page.keyboard.press(key)
    expect(figure(tab, "Step")).to_have_text("3")
    tab("[data-do=forward]").click()
    expect(figure(tab, "Step")).to_have_text("4")
    shots = Recording.load(tab.save("recording", tmp_path)).lanes[0].shots
    assert [shot["action"] for shot in shots] == [None, "left", "left", "right", "left"] and shots[0]["pose"][1] < 90
    tab("[data-do=imagine]").click()
    imagine = Tab(page, "imagine")
    expect(imagine("[data-examples]")).to_have_value("")
    imagine.until("done")
    carried = SemanticMap.load(imagine.save("map.npz", tmp_path))
    assert 0 < carried.known.sum() < 12_000 and carried.labels[carried.position] == 1


def test_a_benchmark_row_opens_as_the_same_episode(page, dar, example, tmp_path):
    example.whole.save("flat.npz")
    code, printed = dar("bench navigation flat.npz --episodes 2 --workers 1 --out results --faults typical")
    assert code == 0, printed
    row = json.loads((tmp_path / "results/results.json").read_text())["rows"][1]
    tab = start(page)
    tab.upload(tmp_path / "results/results.json")
    tab("tbody tr").nth(1).click()
    tab.until("ended")
    expect(figure(tab, "SPL")).to_have_text(f"{row['spl']:.2f}")
    expect(figure(tab, "Step")).to_have_text(str(row["steps"]))


def test_the_habitat_recording_replays_and_the_page_says_whether_habitat_is_here(page):
    tab = start(page)
    tab("[data-do=recorded]").click()
    expect(tab(".dar-facts p").first).to_contain_text("Found the")
    tab.choose("Simulator", "Habitat")
    expect(page.locator(".dar-note").last).to_contain_text(
        re.compile("Found habitat-sim|was not found.*--habitat-python")
    )
