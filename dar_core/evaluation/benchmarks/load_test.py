"""The real app in a real browser: how long a click and a stroke take, and how it bears a crowd."""

import asyncio
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import Browser, Error, Page, async_playwright

from dar_core.errors import InputError
from dar_core.evaluation.benchmarks.speed import seconds
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings

_DONE, _SETTLED = ".dar-imagine[data-state=done]", "#dar[aria-busy=false]"
_CLICK = """() => new Promise(resolve => {
  const root = document.querySelector(".dar-imagine"), start = performance.now();
  const drawn = () => requestAnimationFrame(() => resolve(performance.now() - start));
  new MutationObserver(() => root.dataset.state === "done" && drawn())
    .observe(root, {attributeFilter: ["data-state"]});
  document.querySelector("#dar-run").click();
})"""
# From the brush's last move to the frame after the one that draws its belief and goal.
_STROKE = """() => void (window.stroke = new Promise(resolve => {
  const root = document.querySelector(".dar-imagine");
  let moved, ended;
  root.onpointermove = root.onpointerdown = event => moved = event.timeStamp;
  root.onpointerup = () => (ended = true, check());
  const drawn = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - moved)));
  const check = () => ended && root.dataset.shown === "glance" && drawn();
  new MutationObserver(check).observe(root, {attributeFilter: ["data-shown"]});
}))"""
_MOVES = 12  # in a stroke, one for each frame
CHROMIUM_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
_PATIENCE_MS, _CLEARING_S, _IDLE_S = 180_000, 100, 10


class Server:
    """The app in a process of its own. `folder` has its temporary files."""

    def __init__(self, options: Sequence[str], folder: Path) -> None:
        self.port, self.folder = free_port(), folder
        self.address, self._environment = f"http://127.0.0.1:{self.port}", {**os.environ, "TMPDIR": str(folder)}
        self._command = [sys.executable, "-m", "dar_core.cli", "app", f"--port={self.port}", "--no-browser", *options]

    @property
    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 2**20)

    def start(self) -> None:
        self.process = psutil.Popen(self._command, env=self._environment, stdout=subprocess.DEVNULL)
        while not is_listening(self.port):
            if self.process.poll() is not None:
                raise InputError("The app did not start.")
            time.sleep(0.2)

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.kill()
            self.process.wait()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(*options: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(options, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


async def _opened(browser: Browser, server: Server, visitor: int = 0) -> Page:
    """Each visitor seems to come through a proxy from an address of their own, and so has a budget of their own."""
    headers = {"X-Forwarded-For": f"192.0.2.{visitor + 1}"}
    page = await browser.new_page(viewport={"width": 1366, "height": 768}, extra_http_headers=headers)
    page.set_default_timeout(_PATIENCE_MS)
    await page.goto(server.address)
    await page.wait_for_selector(_DONE)
    return page


async def _idle_cpu(browser: Browser, server: Server) -> Json:
    """The share of a core that the app, and the process that draws an open page, take while nothing happens."""
    session = await browser.new_browser_cdp_session()

    async def seconds_used() -> np.ndarray:
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        drawing = sum(each["cpuTime"] for each in processes if each["type"] == "renderer")
        return np.array([sum(server.process.cpu_times()[:2]), drawing])

    await asyncio.sleep(_IDLE_S)
    before = await seconds_used()
    await asyncio.sleep(_IDLE_S)
    return dict(zip(("app", "page"), ((await seconds_used() - before) / _IDLE_S).tolist()))


async def _strokes(page: Page, repeats: int) -> Json:
    """Seconds for each dab of the brush; and for each stroke, whose last glance may have to wait for an earlier one."""
    await page.click("[data-tool=brush]")
    box = await page.locator(".dar-editor canvas").bounding_box()
    assert box
    times: Json = {"dab_s": [], "stroke_s": []}
    for (name, moves), number in product([("dab_s", 0), ("stroke_s", _MOVES)], range(repeats)):
        x, y = box["x"] + box["width"] * (0.3 + 0.4 * number / repeats), box["y"] + box["height"] / 2
        await page.wait_for_selector(_SETTLED)
        await page.mouse.move(x, y)
        await page.evaluate(_STROKE)
        await page.mouse.down()
        for move in range(1, moves + 1):
            await page.mouse.move(x, y + 4 * move)
        await page.mouse.up()
        times[name].append(await page.evaluate("stroke") / 1000)
        await page.keyboard.press("Control+z")
    return times


async def _open_file(page: Page, path: Path) -> None:
    async with page.expect_file_chooser() as chooser:
        await page.click(".dar-imagine [data-do=open]")
    await (await chooser.value).set_files(path)
    await page.wait_for_selector(_SETTLED)


async def measure(reasoner: Reasoner, repeats: int, visitors: int, minutes: float, maps: Sequence[Path] = ()) -> Json:
    """Strokes are timed on the opening map, and on each of `maps`."""
    if (chromium := find_chromium()) is None:
        raise InputError("This benchmark needs Chromium on the PATH.")
    example = load_example(example_names()[0])

    def call() -> object:
        return reasoner.reason(reasoner.padded(example.seen, Settings())[0], example.target)

    with serving("--public") as server, tempfile.TemporaryDirectory() as folder:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
            page, pairs = await _opened(browser, server), []
            for _ in range(repeats + 1):
                await asyncio.sleep(1)
                api_s = seconds(call, 1)
                await asyncio.sleep(0.3)
                pairs.append((api_s, await page.evaluate(_CLICK) / 1000))
            idle = await _idle_cpu(browser, server)
            strokes = {"the opening map": await _strokes(page, repeats)}
            for path in maps:
                SemanticMap.load(path).save(copy := Path(folder, "strokes.npz"))
                await _open_file(page, copy)
                strokes[path.name] = await _strokes(page, repeats)
            await page.close()
            api_s, click_s = np.median(pairs[1:], axis=0).tolist()
            row: Json = {"api_s": api_s, "click_s": click_s, "megabytes": server.megabytes, "idle": idle}
            row["strokes"] = strokes
            if minutes:
                row["crowd"] = await Crowd(reasoner, browser, server, Path(folder)).run(visitors, minutes)
            return row


@dataclass
class Crowd:
    """Visitor 0 runs the paper's full recipe. The rest upload maps of their own, and check what comes back."""

    reasoner: Reasoner
    browser: Browser
    server: Server
    folder: Path
    waits: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    walkouts: int = 0

    async def run(self, visitors: int, minutes: float) -> Json:
        expected = [self._prepare(number) for number in range(visitors)]
        end, memory = time.monotonic() + 60 * minutes, []
        crowd = asyncio.gather(*(self._come_and_go(number, each, end) for number, each in enumerate(expected)))
        while time.monotonic() < end:
            await asyncio.sleep(60 * minutes / 10)
            memory.append(self.server.megabytes)
        await crowd
        await asyncio.sleep(_CLEARING_S)
        left = sum(path.is_file() for path in self.server.folder.rglob("*"))
        tally = {"waits_s": self.waits, "faults": self.faults, "walkouts": self.walkouts, "files_left": left}
        tally["megabytes_after"] = self.server.megabytes
        return {"visitors": visitors, "minutes": minutes, "megabytes": memory, **tally}

    def _prepare(self, number: int) -> SemanticMap:
        names = example_names()
        seen, settings = load_example(names[number % len(names)]).seen, Settings(seed=number)
        seen.save(self.folder / f"{number}.npz")
        target = load_example(names[0]).target
        return self.reasoner.reason(self.reasoner.padded(seen, settings)[0], target, settings=settings).sample()

    async def _come_and_go(self, number: int, expected: SemanticMap, end: float) -> None:
        for visit in count(number):
            if time.monotonic() > end:
                return
            page = await _opened(self.browser, self.server, number)
            page.on("pageerror", lambda error: self.faults.append(str(error)))
            try:
                await (self._visit(page, number, expected, visit) if number else self._hog(page, end))
            except Error as error:
                self.faults.append(str(error))
            await page.close()

    async def _hog(self, page: Page, end: float) -> None:
        await page.get_by_label("Recipe").select_option(label="Paper, full")
        await page.click("#dar-run")
        await asyncio.sleep(min(end - time.monotonic(), 120))

    async def _visit(self, page: Page, number: int, expected: SemanticMap, visit: int) -> None:
        await page.get_by_label("Seed").first.fill(str(number))
        await _open_file(page, self.folder / f"{number}.npz")
        for _ in range(2):
            await asyncio.sleep(5)
            self.waits.append(await page.evaluate(_CLICK) / 1000)
            await page.click(".dar-imagine .dar-menu summary")
            async with page.expect_download() as download:
                await page.click("[data-save='imagined.npz']")
            await (await download.value).save_as(saved := self.folder / f"{number}-back.npz")
            if not np.array_equal(SemanticMap.load(saved).labels, expected.labels):
                self.faults.append(f"Visitor {number} got a result that is not theirs.")
        if visit % 3 == 1:
            await page.click("#dar-run")
        elif visit % 3 == 2:
            await page.get_by_role("tab", name="Navigate").click()
            await page.click("#dar-episode-start")
            await page.wait_for_selector(".dar-navigate[data-state=live]")
            await asyncio.sleep(3)
        self.walkouts += visit % 3 > 0


def report(row: Json) -> str:
    text = (
        f"A click takes {row['click_s']:.2f} s, and the API call {row['api_s']:.2f} s: "
        f"{row['click_s'] / row['api_s']:.2f} times as long. The app then holds {row['megabytes']:.0f} MB. "
        f"Idle, it takes {row['idle']['app']:.1%} of a core, and an open page {row['idle']['page']:.1%}."
    )
    for name, times in row["strokes"].items():
        dab, stroke = (f"{statistics.median(each):.3f} s (at most {max(each):.3f})" for each in times.values())
        text += f"\n\nOn {name}, the belief and the goal are drawn {dab} after a dab, and {stroke} after a stroke."
    if crowd := row.get("crowd"):
        waits, memory = crowd["waits_s"] or [0], ", ".join(f"{each:.0f}" for each in crowd["megabytes"])
        text += (
            f"\n\n{crowd['visitors']} visitors for {crowd['minutes']:g} minutes: {len(crowd['waits_s'])} checked runs, "
            f"{crowd['walkouts']} pages closed mid-run, faults: {len(crowd['faults'])}, "
            f"and {crowd['files_left']} temporary files left. "
            f"A run took {statistics.median(waits):.1f} s at the median, and {max(waits):.1f} s at most. "
            f"The app's memory through the test, in MB: {memory}; "
            f"and {crowd['megabytes_after']:.0f} afterwards."
        )
    return text
