"""Seeded random actions across the tabs. After each, what the server makes must agree with what the page shows."""

import base64
import random

import numpy as np
from playwright.sync_api import expect

from dar_core.homes.examples import example_names, load_example
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.packing import unpack_home
from dar_core.navigation.recording import Recording
from dar_core.reasoning.settings_file import SettingsFile
from tests.browser.helpers import Tab, from_store, quick, reload, settle

ACTIONS, RESTART_AT = 36, 18
SEEN = "btoa(Array.from(state.map.sheet.seen.data, each => String.fromCharCode(each)).join(''))"


class User:
    def __init__(self, page, seed, folder, reasoner):
        self.page, self.rng, self.folder, self.reasoner = page, random.Random(seed), folder, reasoner
        self.checked = {"result": 0, "episode": 0, "score": 0, "panels": 0}

    def spot(self):
        return self.rng.uniform(0.2, 0.8), self.rng.uniform(0.2, 0.7)

    def pick(self, tab, label):
        options = tab.field(label).locator("option:not([hidden])").all_text_contents()
        tab.choose(label, self.rng.choice(options))

    def press(self, tab, action):
        tab(f"[data-do={action}]").first.evaluate("button => button.click()")  # a disabled one ignores it

    def in_imagine(self, tab):
        return [
            lambda: tab.drag(self.rng.choice(["brush", "erase", "room", "stamp"]), self.spot(), self.spot()),
            lambda: self.pick(tab, "Example homes"),
            lambda: tab.seek(self.rng.choice(["bed", "oven", "towel"])),
            lambda: tab.field("Seed").fill(str(self.rng.randrange(100))),
            *(lambda each=each: self.press(tab, each) for each in ("run", "run", "stop", "undo", "redo")),
        ]

    def in_navigate(self, tab):
        return [
            lambda: self.pick(tab, "Home"),
            lambda: tab.drag(None, self.spot()),
            *(lambda each=each: self.press(tab, each) for each in ("start", "start", "stop", "drive", "undo", "play")),
            lambda: self.page.keyboard.press(self.rng.choice("wad")),
        ]

    def in_compare(self, tab):
        contrasts = (tab(f"[data-contrast={name}]").click for name in ("biases", "resampling", "biases"))
        return [lambda: self.press(tab, "stop"), *contrasts]

    def in_knowledge(self, tab):
        return [
            lambda: self.pick(tab, "The matrix in use"),
            lambda: tab("[data-score]").fill(str(self.rng.randrange(11) / 10)),
            lambda: self.press(tab, "undo"),
        ]

    def check_imagine(self, tab):
        seen, request = tab.saved_map(self.folder), SettingsFile.load(tab.save("settings.json", self.folder))
        assert seen.labels.tobytes() == base64.b64decode(from_store(self.page, SEEN))
        assert (request.target, str(request.settings.seed)) == tuple(
            tab.field(name).input_value() for name in ("Target", "Seed")
        )
        if (tab.root.get_attribute("data-state"), tab.root.get_attribute("data-shown")) == ("done", "run"):
            reasoner = self.reasoner.knowing(
                KnowledgeMatrix.from_fields(from_store(self.page, "state.matrix.fields"), "")
            )
            padded, _ = reasoner.padded(seen, request.settings)
            expected = reasoner.reason(padded, request.target, settings=request.settings)
            assert np.array_equal(tab.saved_map(self.folder, "imagined.npz").labels, expected.completed[0])
            self.checked["result"] += 1

    def check_navigate(self, tab):
        if tab("[data-save=recording]").is_enabled():
            recording = Recording.load(tab.save("recording", self.folder))
            name = tab.field("Home").input_value()
            assert name in example_names() and recording.target == tab.field("Target").input_value()
            assert np.array_equal(unpack_home(recording.home).labels, load_example(name).whole.labels)
            assert [shot["step"] for shot in recording.lanes[0].shots] == list(range(len(recording.lanes[0].shots)))
            self.checked["episode"] += 1

    def check_compare(self, tab):
        if tab.root.get_attribute("data-state") == "done" and tab(".dar-stale").first.is_hidden():
            expect(tab.status).to_contain_text(
                from_store(self.page, "`${state.map.name}, looking for the ${state.target}`")
            )
            self.checked["panels"] += 1

    def check_knowledge(self, tab):
        saved = KnowledgeMatrix.load(tab.save("json", self.folder)).fused()
        assert np.isclose(saved[0, 1], float(tab("[data-score]").input_value()))
        expect(tab(".dar-heatmap .nsewdrag")).to_be_visible()
        settle(self.page)
        assert np.allclose(saved, tab(".dar-heatmap").evaluate("plot => plot.data[0].z"))
        self.checked["score"] += 1


def test_the_page_and_the_server_agree_after_any_use(page, server, tmp_path, reasoner):
    user = User(page, 1, tmp_path, reasoner)
    quick(page, steps=2).imagine()
    Tab(page, "navigate").choose("Goal policy", "Nearest frontier")
    Tab(page, "navigate").choose("Speed", "3 steps/s")
    for number in range(ACTIONS):
        (name,) = user.rng.choices(["imagine", "navigate", "compare", "knowledge"], [4, 4, 2, 2])
        tab = Tab(page, name)
        for action in user.rng.choices(getattr(user, f"in_{name}")(tab), k=2):  # the second does not wait for the first
            action()
        if number == RESTART_AT:
            server.stop()
            server.start()
        elif user.rng.random() < 0.12:
            reload(page)
        settle(page)
        getattr(user, f"check_{name}")(tab)
        expect(tab.status).not_to_have_attribute("data-tone", "problem")
    assert all(user.checked.values()), user.checked
