"""The result follows its inputs with no button."""

import re

from playwright.sync_api import expect

from dar_core.evaluation.benchmarks.demonstrations import OPENING
from tests.browser.helpers import Tab, from_store, quick, settle

# Rewrites what is kept as the release before would have: another version, and other settings.
AS_VERSION_1 = """() => new Promise(done => { indexedDB.open("dar-explorer").onsuccess = ({target: {result}}) => {
  const work = result.transaction("state", "readwrite");
  work.objectStore("state").openCursor().onsuccess = ({target: {result: cursor}}) => {
    if (!cursor) return;
    const {key, value, shape} = cursor.value;
    const old = {settings: {seed: 9, samples: 1, steps: 2, gone: 1}, run: {unreadable: true}}[key] ?? value;
    cursor.update({key, value: old, shape: shape.replace(/,\\d+,/, ",1,") + "seed,samples,steps,gone"});
    cursor.continue();
  };
  work.oncomplete = done;
}; })"""


def test_the_goal_follows_the_brush_in_mid_stroke_and_the_samples_follow_it(page, tmp_path, reasoner):
    tab = quick(page)
    settle(page)
    tab("[data-tool=brush]").click()
    page.mouse.move(*tab.spot(0.4, 0.5))
    page.mouse.down()
    page.mouse.move(*tab.spot(0.4, 0.9), steps=6)
    settle(page)
    expect(tab(".dar-viewer .dar-caption")).to_contain_text("At a glance")
    expect(tab("[data-do=undo]")).to_be_disabled()
    told, goal = tab.status.inner_text(), from_store(page, "state.glance.result.goalM")
    page.mouse.up()
    seen, target = tab.saved_map(tmp_path), from_store(page, "state.target")
    glance = OPENING.at_a_glance()
    expected = reasoner.reason(reasoner.padded(seen, glance)[0], target, settings=glance)
    assert told == expected.explanation and max(abs(a - b) for a, b in zip(goal, expected.goal_m)) < 1e-6
    settle(page)
    expect(tab(".dar-viewer .dar-caption")).to_have_text("Sample 1 of 1")
    assert from_store(page, "state.run.inputs.map.id === state.map.id")


def test_a_late_glance_is_never_shown_and_a_slow_recipe_waits_for_the_button(page):
    tab, held = Tab(page, "imagine"), []
    tab.choose("Recipe", "Paper, full")
    page.route("**/imagine/glance", lambda route: held.append(route), times=1)
    with page.expect_request("**/imagine/glance"):
        tab.seek("oven")
    tab.seek("toilet")
    expect(tab.status).to_contain_text(re.compile("toilet.*press Imagine for the whole home"))
    held[0].continue_()
    settle(page)
    assert from_store(page, "state.glance.inputs.target") == "toilet"
    expect(tab("[data-save='imagined.npz']")).to_be_disabled()


def test_letting_go_of_a_slider_redraws_the_sample_and_says_what_changed(page):
    tab, runs = quick(page, steps=6), []
    settle(page)
    page.on("request", lambda request: request.url.endswith("/run") and runs.append(request))
    box = tab.field("Global bias: strength").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], middle, steps=3)
    settle(page)
    assert runs == []
    page.mouse.up()
    expect(tab(".dar-effect")).to_contain_text(re.compile(r"Global bias 1 → 4\. .*(appeared|vanished|moved|grew)"))
    assert len(runs) == 1
    tab.field("Seed").fill("5")
    settle(page)
    expect(tab(".dar-effect")).to_be_hidden()


def test_a_painting_and_its_settings_outlive_an_upgrade(page, address):
    tab = quick(page)
    tab.drag("brush", (0.2, 0.1), (0.4, 0.1))
    settle(page)
    painted = from_store(page, "state.map.id")
    page.goto(f"{address}/theme.css")
    page.evaluate(AS_VERSION_1)
    page.goto(address)
    tab.until("done")
    assert from_store(page, "[state.run.inputs.map.id, state.settings.seed, 'gone' in state.settings]") == [
        painted,
        9,
        False,
    ]


def test_any_word_is_a_target_and_an_unknown_one_is_never_guessed(page):
    tab = quick(page)
    suggestions, before = tab(".dar-suggestions"), from_store(page, "state.target")
    tab.seek("towl rak")
    expect(suggestions).to_contain_text("Nothing is known of “towl rak”. The closest words:")
    tab("#dar-run").press("Enter")
    expect(tab.status).to_contain_text("Choose another target, or score it in Knowledge")
    assert from_store(page, "state.target") == before
    tab.field("Target").fill("batht")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(tab.status).to_contain_text("bathtub")
    tab.seek("my towels")
    expect(tab.field("Target")).to_have_value("towel")
    tab.do("reveal")
    settle(page)
    expect(tab(".dar-places li").first).to_contain_text(re.compile("toilet|sink"))
    tab.seek("zorblax")
    suggestions.get_by_text("Score it in Knowledge…").click()
    expect(page.get_by_role("tabpanel")).to_have_attribute("aria-label", "Knowledge")
