"""The whole app."""

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dar_core.reasoning.reasoner import Reasoner
from dar_core.ui.compare import CompareTab
from dar_core.ui.imagine import ImagineTab
from dar_core.ui.knowledge import KnowledgeTab
from dar_core.ui.navigate import NavigateTab
from dar_core.ui.runs import Runner
from dar_core.ui.widgets import STATIC, STATIC_URL, constants
from dar_core.worlds.habitat.episodes import HabitatEpisode
from dar_core.worlds.habitat.process import HabitatSetup

_HOUR_S = 3600
_SHEETS = [STATIC / f"{name}.css" for name in ("board", "navigate", "compare", "knowledge")]
_TITLE = "<h1>DAR Explorer</h1><p>Watch a robot imagine the rest of a home.</p>"


def serve(
    reasoner: Reasoner,
    habitat: HabitatSetup,
    episodes: list[HabitatEpisode],
    port: int | None = None,
    browser: bool = False,
) -> None:
    with gr.Blocks(
        title="DAR Explorer", fill_width=True, analytics_enabled=False, delete_cache=(_HOUR_S, _HOUR_S)
    ) as app:
        gr.HTML(_TITLE, elem_id="dar-title", apply_default_css=False, js_on_load=None)
        with gr.Tabs(elem_id="dar-tabs") as tabs:
            with gr.Tab("Imagine", id="imagine"):
                imagine = ImagineTab(Runner(reasoner))
            with gr.Tab("Navigate", id="navigate"):
                navigate = NavigateTab(reasoner, habitat, episodes, imagine, tabs)
            with gr.Tab("Compare", id="compare"):
                CompareTab(reasoner, imagine)
            with gr.Tab("Knowledge", id="knowledge"):
                KnowledgeTab(reasoner, imagine)
        app.unload(navigate.leave)
    fonts = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        font=fonts,
        font_mono=["ui-monospace", "monospace"],
        spacing_size="sm",
    )
    app.launch(
        server_port=port,
        inbrowser=browser,
        theme=theme,
        css_paths=STATIC / "page.css",
        head=constants(reasoner.vocabulary)
        + "".join(f'<link rel="stylesheet" href="{STATIC_URL}/{path.name}">' for path in _SHEETS),
        favicon_path=STATIC / "icon.svg",
        footer_links=[],
        max_file_size="150mb",
        ssr_mode=False,
        app_kwargs={
            "routes": [
                Mount("/dar-plotly", StaticFiles(packages=[("plotly", "package_data")])),
                Mount(f"/{STATIC_URL}", StaticFiles(directory=STATIC)),
            ]
        },
    )
