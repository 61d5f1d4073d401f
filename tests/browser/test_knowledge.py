import json
import re

from playwright.sync_api import expect

from dar_core.knowledge.matrix import KnowledgeMatrix
from tests.browser.helpers import Tab, from_store, in_both_browsers, reload
from tests.llm_server import hang, sensible_text, streamed
from tests.test_words import ANSWER


@in_both_browsers
def test_click_a_frontier_edit_a_cell_and_the_prediction_changes(page, tmp_path):
    tab = Tab(page, "knowledge")
    tab.choose("Rule", "Paper's rule")
    expect(tab(".dar-ranking")).to_contain_text("Score")
    first = tab(".dar-workings").inner_text()
    page.mouse.click(*tab.spot(0.52, 0.66))
    expect(tab(".dar-workings")).not_to_have_text(first, use_inner_text=True)
    before = tab(".dar-verdict").inner_text()
    nearest = tab(".dar-seen .dar-chip").all_inner_texts()[:2]
    tab.choose("Predicted class", "bottle")
    for seen in nearest:
        tab.choose("Seen class", seen)
        tab.type("A score", 1)
    expect(tab(".dar-verdict")).to_contain_text("Predicts bottle")
    assert KnowledgeMatrix.load(tab.save("csv", tmp_path)).fused()[-1].max() == 1
    for _ in nearest:
        tab.do("undo")
    expect(tab(".dar-verdict")).to_have_text(before)


def test_edits_and_opened_matrices_are_kept_and_the_rule_is_in_the_settings(page, tmp_path, reasoner):
    tab = Tab(page, "knowledge")
    reasoner.matrix.save(tmp_path / "mine.csv")
    tab.upload(tmp_path / "mine.csv")
    expect(tab.chosen("The matrix in use")).to_have_text("mine.csv")
    tab("[data-score]").fill("")
    tab("[data-score]").press_sequentially("0.25")
    tab(".dar-heatmap .nsewdrag").click(position={"x": 100, "y": 200}, force=True)
    assert from_store(page, "state.knowledgeView.row") > 0
    tab("[data-score]").fill("7")
    tab("[data-score]").press("Enter")
    expect(tab.status).to_have_text("A score must be a number from 0 to 1.")
    reload(page)
    assert KnowledgeMatrix.load(tab.save("json", tmp_path)).fused()[0, 1] == 0.25
    tab.do("undo")
    expect(tab.chosen("The matrix in use")).to_have_text("mine.csv")
    tab("[data-field=distance]").select_option("walking")
    assert from_store(page, "state.settings.distance") == "walking"
    expect(tab.chosen("Rule")).to_have_text("Your rule")
    for side in ("Seen class", "Predicted class"):
        tab.choose(side, "bed")
    expect(tab("[data-score]")).to_be_disabled()


def test_a_suggested_edit_says_what_it_fixed_and_leads_to_an_example(page):
    tab = Tab(page, "knowledge")
    tab("[data-page=errors]").click()
    expect(tab("[data-accuracy]")).to_contain_text("The network alone")
    fixed, broken = re.findall(r"\d+", tab("[data-edits] small").first.inner_text())
    tab("[data-edits] button").first.click()
    note = tab("[data-sheet=errors] [data-survey]")
    expect(note).to_contain_text(f"fixed {fixed} and broke {broken}")
    note.locator("button").first.click()
    expect(tab("[data-do=back]")).to_be_visible()
    expect(tab(".dar-opinions tr").first).to_contain_text("Right")


def test_a_matrix_is_fitted_to_the_users_map(page, tmp_path, example, room):
    tab = Tab(page, "knowledge")
    tab.choose("Rule", "Paper's rule")
    tab("[data-page=errors]").click()
    for home, said in ((room, "nothing to fit to"), (example.whole, "left out of the fit")):
        home.save(tmp_path / "home.npz")
        tab("[data-homes]").set_input_files(tmp_path / "home.npz")
        expect(tab.status).to_contain_text(said)
    expect(tab.chosen("The matrix in use")).to_have_text("Fitted")


def test_an_unknown_word_is_scored_kept_across_matrices_and_searched_for(page, tmp_path):
    tab = Tab(page, "knowledge")
    tab("[data-page=words]").click()
    tab.field("Word").fill("my <b>red</b> towels")
    tab.field("Word").press("Enter")
    expect(tab("[data-about]")).to_contain_text("<b>red</b> towels has no row yet")
    expect(tab("[data-about] button").first).to_have_text("towel")
    tab.field("Stands near a couch").fill("0.9")
    expect(tab(".dar-workings")).to_contain_text("usually by a couch")
    tab.choose("The matrix in use", "Counted from homes")
    reload(page)
    assert KnowledgeMatrix.load(tab.save("csv", tmp_path)).words[0].near == {"couch": 0.9}
    tab.do("search")
    assert from_store(page, "[state.tab, state.target]") == ["imagine", "<b>red</b> towels"]


def test_the_model_in_the_form_is_asked_about_a_word(page, llm):
    llm.script = lambda _: streamed({"content": json.dumps(ANSWER)})
    tab = counted(page, llm.address, "tiny")
    tab("[data-page=words]").click()
    tab.field("Word").fill("snow globe")
    tab.field("Word").press("Enter")
    tab.do("consult")
    expect(tab("[data-about]")).to_contain_text("Model-labelled by tiny")
    assert llm.keys == ["Bearer sk-typed"] and from_store(page, "state.matrix.fields.words['snow globe'].near.bed")


def counted(page, address, model):
    tab = Tab(page, "knowledge")
    tab("[data-page=ask]").click()
    for name, value in {"address": address, "model": model, "key": "sk-typed", "repeats": "1"}.items():
        tab(f"[name={name}]").fill(value)
    tab.do("count")
    return tab


def test_a_matrix_is_extracted_its_reasons_stay_text_and_its_key_is_not_kept(page, llm):
    llm.script = lambda request: streamed({"content": sensible_text(request).replace("Because.", r"\"Because.\"")})
    tab = counted(page, llm.address, "tiny")
    expect(tab("[data-progress]")).to_contain_text("60 requests to send")
    assert llm.keys == []
    tab.do("extract")
    expect(tab.status).to_contain_text("Model-labelled by tiny")
    assert set(llm.keys) == {"Bearer sk-typed"} and "sk-typed" not in from_store(page, "JSON.stringify(state.llm)")
    tab.until("done")
    tab(".dar-heatmap .nsewdrag").hover(force=True)
    expect(tab(".dar-heatmap .hovertext")).to_contain_text('<b>"Because."</b>')


def test_the_form_recovers_from_a_bad_address_and_a_bad_reply_and_stops_a_silent_model(page, llm):
    tab = counted(page, "http://[", "silent")
    expect(tab.status).to_have_attribute("data-tone", "problem")
    llm.script = lambda _: (200, {"choices": [{"index": 0, "finish_reason": "stop", "message": None}]})
    counted(page, llm.address, "silent").do("extract")
    expect(tab.status).to_have_attribute("data-tone", "problem")
    llm.script = hang
    tab.do("count")
    tab.do("extract")
    expect(tab("[data-progress]")).to_contain_text("Waiting for the model")
    tab.do("halt")
    expect(tab("[data-progress]")).to_contain_text("Stopped")
    expect(tab("[data-do=count]")).to_be_enabled()
