"""The whole app."""

from collections.abc import Callable
from typing import Any

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dar_core.reasoning.reasoner import Reasoner
from dar_core.ui.api import Api
from dar_core.ui.compare import CompareTab
from dar_core.ui.hosting import Hosting
from dar_core.ui.imagine import ImagineTab
from dar_core.ui.knowledge import KnowledgeTab
from dar_core.ui.navigate import NavigateTab
from dar_core.ui.runs import Runner
from dar_core.ui.scratch import use_scratch_folder
from dar_core.ui.visitors import Visitors
from dar_core.ui.widgets import STATIC, STATIC_URL, constants
from dar_core.worlds.habitat.episodes import HabitatEpisode
from dar_core.worlds.habitat.process import HabitatSetup

_MOST_SESSIONS = 300
_THREADS = 96  # a run holds one while it waits for its turn
_SHEETS = [STATIC / f"{name}.css" for name in ("board", "navigate", "compare", "knowledge")]
_TITLE = "<h1>DAR Explorer</h1><p>Watch a robot imagine the rest of a home.</p>"


def serve(
    reasoner: Reasoner,
    hosting: Hosting,
    habitat: HabitatSetup,
    episodes: list[HabitatEpisode],
    on_gpu: Callable[..., Any] | None = None,
    port: int | None = None,
    browser: bool = False,
) -> None:
    use_scratch_folder(hosting.memory_s)
    with gr.Blocks(title="DAR Explorer", fill_width=True, analytics_enabled=False) as app:
        gr.HTML(_TITLE, elem_id="dar-title", apply_default_css=False, js_on_load=None)
        with gr.Tabs(elem_id="dar-tabs") as tabs:
            with gr.Tab("Imagine", id="imagine"):
                imagine = ImagineTab(Runner(reasoner), hosting)
            with gr.Tab("Navigate", id="navigate"):
                navigate = NavigateTab(reasoner, hosting, habitat, episodes, imagine, tabs)
            with gr.Tab("Compare", id="compare"):
                compare = CompareTab(reasoner, imagine)
            with gr.Tab("Knowledge", id="knowledge"):
                knowledge = KnowledgeTab(reasoner, hosting, imagine)
        Api(reasoner, hosting, on_gpu)
        Visitors(app, [imagine.visit, navigate.outing, compare.bench, knowledge.desk], hosting.memory_s)
    app._queue.sleep_when_free = (
        0.01  # at its own 1 ms, the polling takes a core from the network a thousand times a second
    )
    fonts = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        font=fonts,
        font_mono=["ui-monospace", "monospace"],
        spacing_size="sm",
    )
    app.launch(
        server_name=hosting.host,
        server_port=port,
        inbrowser=browser and not hosting.public,
        theme=theme,
        css_paths=STATIC / "page.css",
        head=constants(reasoner.vocabulary, hosting.public)
        + "".join(f'<link rel="stylesheet" href="{STATIC_URL}/{path.name}">' for path in _SHEETS),
        favicon_path=STATIC / "icon.svg",
        footer_links=[],
        max_file_size=f"{hosting.upload_mb}mb",
        max_threads=_THREADS,
        state_session_capacity=_MOST_SESSIONS,
        enable_monitoring=False,
        ssr_mode=False,
        app_kwargs={
            "routes": [
                Mount("/dar-plotly", StaticFiles(packages=[("plotly", "package_data")])),
                Mount(f"/{STATIC_URL}", StaticFiles(directory=STATIC)),
            ]
        },
    )
