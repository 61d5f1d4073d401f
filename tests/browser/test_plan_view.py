"""The Plan view, and the dialog that saves figures."""

import base64

from playwright.sync_api import expect

from dar_core.drawing.colours import inks
from dar_core.maps.vocabulary import GIBSON
from tests.browser.helpers import Tab, in_both_browsers, quick

_HAS_COLOUR = """([rgb, wanted]) => {
  const canvas = document.querySelector(".dar-editor canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) count += rgb.every((value, channel) => data[at + channel] === value);
  return count > 20 === wanted;
}"""


def editor_shows(page, name, ink, theme="light", wanted=True):
    """Only a symbol has a class's "light" ink, and only Cells has its "cell" ink."""
    rgb = inks(GIBSON, "seen", theme)[ink][GIBSON.label(name), :3].tolist()
    page.wait_for_function(_HAS_COLOUR, arg=[rgb, wanted], polling=100)


@in_both_browsers
def test_the_plan_is_the_default_in_both_themes_and_cells_are_a_click_away(page):
    editor_shows(page, "couch", "light")
    page.evaluate("document.body.classList.add('dark')")
    editor_shows(page, "couch", "light", "dark")
    page.get_by_role("button", name="Cells").click()
    editor_shows(page, "couch", "cell", "dark")
    editor_shows(page, "couch", "light", "dark", wanted=False)


def test_a_stroke_shows_as_cells_on_the_last_plan_until_its_own_comes(page):
    tab, held = quick(page), []
    editor_shows(page, "couch", "light")
    page.route("**/dar-call/drawing/plans", lambda route: held.append(route))
    tab(".dar-chip:text-is('bed')").click()
    with page.expect_request("**/dar-call/drawing/plans"):
        tab.drag(None, (0.85, 0.75))
    page.mouse.move(0, 0)
    editor_shows(page, "bed", "fill")
    editor_shows(page, "couch", "light")
    editor_shows(page, "bed", "light", wanted=False)
    for route in held:
        route.continue_()
    page.unroute("**/dar-call/drawing/plans")
    editor_shows(page, "bed", "light")


def test_the_dialog_previews_every_picture_with_the_chosen_layers(page):
    tab, dialog = Tab(page, "imagine"), page.get_by_role("dialog")
    tab(".dar-menu:has([data-save=figure]) summary").click()
    tab("[data-save=figure]").click()

    def preview():
        expect(dialog.locator("img")).to_have_attribute("aria-busy", "false")
        return base64.b64decode(dialog.locator("img").get_attribute("src").partition(",")[2]).decode()

    assert ">belief: 0<" in preview()
    dialog.get_by_label("Belief").uncheck()
    assert ">belief: 0<" not in preview()
    for picture, title in (("Denoising steps", "Predicted x₀"), ("Crop, rescale and pad", "Padded to")):
        dialog.get_by_label("Picture").select_option(label=picture)
        assert title in preview()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
