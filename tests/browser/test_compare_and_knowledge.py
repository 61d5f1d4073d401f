import csv

from playwright.sync_api import expect

from dar_core.knowledge.matrix import KnowledgeMatrix
from tests.browser.helpers import Tab


def test_the_biases_are_drawn_side_by_side_and_a_demonstration_runs(page):
    tab = Tab(page, "compare")
    tab.until("done")
    expect(tab(".dar-caption:visible")).to_have_text(["No bias", "Global", "Local", "Both"])
    expect(tab(".dar-shares .scatterlayer .trace")).to_have_count(4)
    page.get_by_role("button", name="Wish for TVs").click()
    expect(tab.status).to_contain_text("Figure 3")
    expect(tab(".dar-caption:visible")).to_have_text(["No bias", "Global"])


def test_a_sweep_fills_its_charts_stops_and_shows_its_maps(page, tmp_path):
    tab = Tab(page, "compare")
    tab.until("done")
    tab("[data-seeds]").fill("200")
    tab("[data-do=sweep]").click()
    expect(tab(".dar-curves .scatterlayer").first.locator(".point")).to_have_count(6)
    tab("[data-do=stop]").click()
    expect(tab("[data-progress]")).to_contain_text("Stopped at")
    tab(".dar-curves .point").nth(2).click(force=True)
    expect(tab(".dar-gallery h3")).to_have_text("Global bias at 1")
    rows = list(csv.DictReader(tab.save("csv", tmp_path).read_text().splitlines()))
    assert 6 <= len(rows) < 1200 and rows[0].keys() >= {"global_bias", "seed", "plausibility"}
    assert "<svg" in tab.save("sweep", tmp_path).read_text()


def test_click_a_frontier_edit_a_cell_and_the_prediction_changes(page, tmp_path):
    tab = Tab(page, "knowledge")
    tab.until("done")
    first, box = tab(".dar-workings").inner_text(), tab(".dar-stage canvas").bounding_box()
    tab(".dar-stage canvas").click(position={"x": 0.52 * box["width"], "y": 0.66 * box["height"]})
    expect(tab(".dar-workings")).not_to_have_text(first, use_inner_text=True)
    before = tab(".dar-verdict").inner_text()
    nearest = tab(".dar-workings .dar-chip").all_inner_texts()[:2]
    tab("[data-cell=row]").select_option("bottle")
    for seen in nearest:
        tab("[data-cell=column]").select_option(seen)
        tab("[data-score]").fill("1")
        with page.expect_response(lambda response: '\\"kind\\": \\"view\\"' in response.text()):
            page.keyboard.press("Enter")
    expect(tab(".dar-verdict")).to_contain_text("Predicts bottle")
    assert KnowledgeMatrix.load(tab.save("csv", tmp_path)).fused()[-1].max() == 1
    for _ in nearest:
        tab("[data-do=undo]").click()
    expect(tab(".dar-verdict")).to_have_text(before)


def test_an_error_leads_to_its_example(page):
    tab = Tab(page, "knowledge")
    tab("[data-page=errors]").click()
    expect(tab("[data-accuracy]")).to_contain_text("Always")
    tab("[data-blamed] button").first.click()
    expect(tab("[data-do=back]")).to_be_visible()
    expect(tab(".dar-workings")).to_contain_text("Wrong")


def test_a_matrix_is_extracted_and_its_reasons_stay_text(page, llm):
    tab = Tab(page, "knowledge")
    tab("[data-page=ask]").click()
    for name, value in {"address": llm.address, "model": "tiny", "key": "sk-typed", "repeats": "1"}.items():
        tab(f"[name={name}]").fill(value)
    tab("[data-do=count]").click()
    expect(tab("[data-progress]")).to_contain_text("60 requests to send")
    assert llm.keys == []
    tab("[data-do=extract]").click()
    expect(tab.status).to_contain_text("Model-labelled by tiny")
    assert set(llm.keys) == {"Bearer sk-typed"}
    tab(".dar-heatmap").hover()
    expect(tab(".dar-heatmap .hovertext")).to_contain_text("<b>Because.</b>")
