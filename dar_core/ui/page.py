"""The whole app: the tabs put together as one page, and the endpoints beside it."""

import gc
import json
from collections.abc import Sequence

import gradio as gr

from dar_core.homes.examples import example_names
from dar_core.maps.packing import Json
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN, WALL
from dar_core.ui import gradio_adapter
from dar_core.ui.budget import Budgets
from dar_core.ui.compare.calls import CompareTab
from dar_core.ui.drawing.calls import DrawingCalls
from dar_core.ui.endpoints import Endpoints, on_borrowed_gpu
from dar_core.ui.imagine.calls import ImagineTab
from dar_core.ui.knowledge.calls import KnowledgeTab
from dar_core.ui.navigate.calls import NavigateTab
from dar_core.ui.routes import FOLDER, PULSE_S, STATIC_URL, page_routes
from dar_core.ui.tabs import Services, Tab

TABS = (ImagineTab, NavigateTab, CompareTab, KnowledgeTab)
_MOST_SESSIONS = 32  # Gradio copies its configuration for each client of the endpoints


def serve(services: Services, zero_gpu: bool = False, port: int | None = None, browser: bool = False) -> None:
    hosting, limits = services.hosting, services.hosting.limits
    tabs, budgets = [each(services) for each in TABS], Budgets(limits)
    gradio_adapter.use_scratch_folder(limits.keep_s)
    with gr.Blocks(title="DAR Explorer", fill_width=True, analytics_enabled=False) as app:
        gradio_adapter.scripted_block(_markup(tabs), f"{STATIC_URL}/shared/page.js")
        Endpoints(services, budgets, on_borrowed_gpu(services.reasoner) if zero_gpu else None)
    gradio_adapter.calm_queue(app)
    calls = {name: call for tab in (*tabs, DrawingCalls(services)) for name, call in tab.calls().items()}
    styles = ["shared/page.css", "shared/figures.css", *(f"{tab.name}/tab.css" for tab in tabs)]
    gc.freeze()  # or a full collection, over all that PyTorch and Gradio have loaded, stalls a glance now and then
    app.launch(
        server_name=hosting.host,
        server_port=port,
        inbrowser=browser and not hosting.public,
        theme=gr.themes.Base(font=["Inter", "ui-sans-serif", "system-ui", "sans-serif"], font_mono=["monospace"]),
        css=gradio_adapter.FRAME_CSS,
        head="<script>globalThis.DAR = {};</script>".format(
            json.dumps(constants(services, tabs)).replace("<", "\\u003c")
        )
        + "".join(f'<link rel="stylesheet" href="{STATIC_URL}/{path}">' for path in styles),
        favicon_path=FOLDER / "shared" / "icon.svg",
        footer_links=[],
        max_file_size=f"{limits.upload_mb}mb",
        state_session_capacity=_MOST_SESSIONS,
        enable_monitoring=False,
        ssr_mode=False,
        app_kwargs={"routes": page_routes(calls, budgets, hosting)},
    )


def constants(services: Services, tabs: Sequence[Tab]) -> Json:
    """Every number and name that the scripts share with Python."""
    vocabulary, limits = services.vocabulary, services.hosting.limits
    classes = [
        {"name": name, "rgb": rgb.tolist(), "size": vocabulary.thing(label)[:2] if label >= FIRST_OBJECT else None}
        for label, (name, rgb) in enumerate(zip(vocabulary.classes, palette(vocabulary)))
    ]
    return {
        "tabs": [tab.name for tab in tabs],
        "classes": classes,
        "labels": {"OUTSIDE": OUTSIDE, "FLOOR": FLOOR, "WALL": WALL, "FIRST_OBJECT": FIRST_OBJECT, "UNKNOWN": UNKNOWN},
        "examples": example_names(),
        "public": services.hosting.public,
        "maxSide": limits.side,
        "uploadMb": limits.upload_mb,
        "pulseS": PULSE_S,
        "drawing": DrawingCalls(services).constants(),
        **{tab.name: tab.constants() for tab in tabs},
    }


def _markup(tabs: Sequence[Tab]) -> str:
    def read(path: str) -> str:
        return (FOLDER / f"{path}.html").read_text(encoding="utf-8")

    panels = "".join(read(f"{tab.name}/tab") for tab in tabs).replace("<!-- player -->", read("shared/player"))
    return read("shared/page").replace("<!-- tabs -->", panels)
