import csv
import re
from collections import Counter

from playwright.sync_api import expect

from tests.browser.helpers import Tab, from_store, in_both_browsers, quick, reload


@in_both_browsers
def test_the_biases_are_drawn_side_by_side_and_go_with_their_map(page, tmp_path):
    quick(page)
    tab = Tab(page, "compare")
    tab.until("done")
    expect(tab(".dar-caption:visible")).to_have_text(["No bias", "Global", "Local", "Both"])
    expect(tab(".dar-shares .scatterlayer .trace")).to_have_count(4)
    expect(tab(".dar-panel p").nth(1)).to_contain_text(re.compile("appeared|vanished|moved|grew|shrank"))
    assert "No bias" in tab.save_figure("svg", tmp_path).read_text()
    tab.do("reseed")
    expect(tab("[data-seed]")).to_have_text(f"Seed {from_store(page, 'state.settings.seed') + 1}")
    Tab(page, "imagine").seek("toilet")
    expect(Tab(page, "compare").status).to_contain_text("The target has changed")
    Tab(page, "imagine").choose("Example homes", "Villa")
    expect(Tab(page, "compare").status).to_contain_text("Villa, looking for the oven")
    tab("[data-contrast=tvs]").click()
    expect(tab.status).to_contain_text("Figure 3")
    expect(tab(".dar-caption:visible")).to_have_text(["No bias", "Global"])


def test_a_sweep_outlives_other_work_stops_on_whole_seeds_and_is_not_lost(page, tmp_path):
    quick(page, steps=2)
    page.evaluate("document.body.classList.add('dark')")
    tab, progress = Tab(page, "compare"), page.locator(".dar-sweep [data-progress]")
    tab("[data-seeds]").fill("200")
    tab.do("sweep")
    expect(progress).to_contain_text(re.compile("Running: [1-9]"))
    tab("[data-contrast=resampling]").click()
    tab.until("done")
    reload(page)
    done = int(re.search(r"\d+", progress.inner_text())[0])
    expect(progress).not_to_contain_text(f"Running: {done} of")
    tab(".dar-sweep [data-do=stop]").click()
    expect(progress).to_contain_text("Stopped at")
    stopped = progress.inner_text()
    expect(tab(".dar-curves .scatterlayer").first.locator(".point")).to_have_count(6)
    tab(".dar-curves .point").nth(2).click(force=True)
    expect(tab(".dar-gallery h3")).to_have_text("Global bias at 1")

    tab("[data-seeds]").fill("999")
    tab.do("sweep")
    expect(progress).to_contain_text("from 1 to 200")
    tab("[data-seeds]").fill("1")
    tab.do("sweep")
    expect(progress).to_have_text("Done: 1 of 1 seeds. One seed gives no interval.")
    tab.do("earlier")
    expect(progress).to_have_text(stopped)
    rows = list(csv.DictReader(tab.save("csv", tmp_path).read_text("utf-8-sig").splitlines()))
    assert set(Counter(row["seed"] for row in rows).values()) == {6} and len(rows) > 6 * done
    assert {(row["map"], row["target"]) for row in rows} == {("Family flat", "bed")}
    page.evaluate("document.body.classList.add('dark')")
    svg = tab.save("sweep", tmp_path).read_text()
    assert "Family flat, looking for the bed" in svg and "rgb(232, 235, 243)" not in svg
    assert re.search(r"<rect[^>]*fill: rgb\(255, 255, 255\); fill-opacity: 1", svg)
