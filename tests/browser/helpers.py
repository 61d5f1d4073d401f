import base64
import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from dar_core import SemanticMap

PATIENCE_MS = 90_000
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
# BiDi cannot hand over a download, so the link that the page clicks is read in its place.
_CATCH_DOWNLOAD = """() => {
  window.caught = null;
  HTMLAnchorElement.prototype.click = async function () {
    const reader = Object.assign(new FileReader(), {onload: () => window.caught = [this.download, reader.result]});
    reader.readAsDataURL(await (await fetch(this.href)).blob());
  };
}"""


@contextmanager
def watched_page(browser, **options):
    """A new visitor. An exception in the page, or a failure on the server, fails the test."""
    options = {"has_touch": browser.browser_type.name == "chromium"} | options
    with browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(f"{error.message}\n{error.stack}"))
        page.on("console", lambda line: "failed on the server" in line.text and errors.append(line.text))
        yield page
        assert not errors


@contextmanager
def visiting(browser, address, **options):
    with watched_page(browser, **options) as page:
        page.goto(address)
        Tab(page, "imagine").until("done")
        settle(page)
        yield page


def settle(page):
    """Wait until the page has nothing to ask of the server."""
    expect(page.locator("#dar")).to_have_attribute("aria-busy", "false")


def reload(page):
    page.reload()
    expect(page.get_by_role("tab", selected=True)).to_be_visible()


def from_store(page, expression):
    script = (
        f"import(new URL('dar-static/shared/state.js', document.baseURI)).then(({{store: {{state}}}}) => {expression})"
    )
    return page.evaluate(script)


def quick(page, samples=1, steps=3):
    """Settings under which a run is short."""
    tab = Tab(page, "imagine")
    tab.type("Samples", samples)
    tab.type("Steps", steps)
    return tab


class Tab:
    """One tab of the page, opened."""

    def __init__(self, page, name):
        header = page.get_by_role("tab", name=name.capitalize())
        if header.get_attribute("aria-selected") != "true":
            header.click()
        self.page, self.root = page, page.locator(f".dar-{name}")
        self.status = self.root.locator(".dar-status")

    def __call__(self, selector):
        return self.root.locator(selector)

    def field(self, label):
        return self.root.get_by_label(label, exact=True)

    def type(self, label, number):
        """In Firefox, `fill` adds to what a number field has."""
        self.field(label).press("ControlOrMeta+a")
        self.page.keyboard.type(str(number))

    def choose(self, label, option):
        self.field(label).select_option(label=option)

    def seek(self, target):
        self.field("Target").fill(target)
        self.field("Target").press("Enter")

    def chosen(self, label):
        return self.field(label).locator("option:checked")

    def do(self, action):
        self(f"[data-do={action}]").first.click()

    def until(self, state):
        expect(self.root).to_have_attribute("data-state", state)

    def figure(self, name, lane=0):
        return self(".dar-lane").nth(lane).locator(f"dt:text-is('{name}') + dd")

    def save(self, name, folder):
        self(f".dar-menu:has([data-save='{name}']) summary").click()
        return self._download(self(f"[data-save='{name}']"), folder)

    def save_figure(self, ending, folder):
        self(".dar-menu:has([data-save=figure]) summary").click()
        self("[data-save=figure]").click()
        path = self._download(self.page.get_by_role("button", name=f"Save {ending.upper()}"), folder)
        self.page.keyboard.press("Escape")
        return path

    def _download(self, button, folder):
        if self.page.context.browser.browser_type.name == "firefox":
            self.page.evaluate(_CATCH_DOWNLOAD)
            button.click()
            name, url = self.page.wait_for_function("window.caught").json_value()
            (path := folder / name).write_bytes(base64.b64decode(url.partition(",")[2]))
            return path
        with self.page.expect_download() as download:
            button.click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def saved_map(self, folder, name="map.npz"):
        return SemanticMap.load(self.save(name, folder))

    def saved_settings(self, folder):
        return json.loads(self.save("settings.json", folder).read_text())

    def upload(self, path):
        if self.page.context.browser.browser_type.name == "firefox":
            return self("input[type=file]").set_input_files(path)
        with self.page.expect_file_chooser() as chooser:
            self.do("open")
        chooser.value.set_files(path)

    def spot(self, x, y):
        """A point of the tab's first map, by shares of its width and height."""
        box = self(".dar-stage").first.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, tool, start, end=None):
        if tool:
            self(f"[data-tool={tool}]").click()
        self.page.mouse.move(*self.spot(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.spot(*(end or start)), steps=4)
        self.page.mouse.up()

    def swipe(self, *fingers):
        session = self.page.context.new_cdp_session(self.page)
        for kind, at in (("touchStart", 0), ("touchMove", 1)):
            points = [dict(zip("xy", self.spot(*finger[at])), id=index) for index, finger in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def imagine(self):
        self.do("run")
        settle(self.page)
        self.until("done")
