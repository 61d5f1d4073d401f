"""The joints between Gradio and the page's own scripts."""

import inspect
import json
from collections.abc import Callable, Iterator
from functools import partial, wraps
from pathlib import Path
from typing import Any

import gradio as gr

from dar_core.drawing.colours import BELIEF_OPACITY, IMAGINED_FADE, LAYERS
from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_SIDE
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import FIRST_OBJECT, Vocabulary
from dar_core.ui import wire

STATIC = Path(__file__).parent / "static"
STATIC_URL = "dar-static"
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "concurrency_limit": None}


def script(name: str) -> str:
    """A JavaScript expression that imports one of the page's modules."""
    return f"import(new URL('{STATIC_URL}/{name}.js', document.baseURI))"


def _markup(name: str) -> str:
    return (STATIC / f"{name}.html").read_text(encoding="utf-8")


def board(name: str, events: tuple[str, ...] = (), functions: list[Callable[..., Any]] | None = None) -> gr.HTML:
    """`static/<name>.html`, run by `static/<name>.js`. Gradio never updates it, so its listeners live on."""
    return gr.HTML(
        html_template=_markup(name).replace("<!-- player.html -->", _markup("player")),
        js_on_load=f"{script(name)}.then(module => module.mount(element, trigger, server)); // {json.dumps(events)}",
        apply_default_css=False,
        elem_classes="dar-board",
        server_functions=[wraps(each)(partial(each)) for each in functions or ()],  # Gradio sets attributes on them
    )


def mailbox(name: str, first: str = "") -> gr.HTML:
    """An invisible component. Each `wire.message` written to it reaches `receive` in `static/<name>.js`."""
    deliver = f"const text = props.value; if (text) {script(name)}.then(module => module.receive(text));"
    js = f"const deliver = () => {{ {deliver} }}; deliver(); watch('value', deliver);"
    return gr.HTML(first, html_template="<i></i>", js_on_load=js, elem_classes="dar-mailbox")


def announce(button: gr.Button, to: str) -> None:
    """Pass a button's clicks to a script once it has loaded, as an event on the document that is named after its id."""
    dispatch = f"document.dispatchEvent(new Event('{button.elem_id}'))"
    button.click(None, js=f"() => {{ {script(to)}.then(module => module.ready).then(() => {dispatch}); }}")


def keep_values(name: str, components: list[Any]) -> None:
    """Have the page keep these components' values, as a list under `name`, whenever one of them changes."""
    js = f"(...values) => {{ {script('kept')}.then(module => module.keep('{name}', values)); }}"
    gr.on([each.change for each in components], None, components, js=js, api_visibility="private")


def answering(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a handler's refusal into a notice on the page. The handler may be a generator."""

    @wraps(handler)
    def streamed(*arguments: Any) -> Iterator[str]:
        try:
            yield from handler(*arguments)
        except InputError as error:
            yield wire.message("notice", text=str(error))

    @wraps(handler)
    def single(*arguments: Any) -> Any:
        try:
            return handler(*arguments)
        except InputError as error:
            return wire.message("notice", text=str(error))

    return streamed if inspect.isgeneratorfunction(handler) else single


def lettered(letters: gr.HTML, handler: Callable[..., Any]) -> Callable[..., Any]:
    """For an event with several outputs: a bare message goes to `letters`."""

    @wraps(handler)
    def addressed(*arguments: Any) -> Any:
        answer = handler(*arguments)
        return answer if isinstance(answer, dict) else {letters: answer}

    return addressed


def constants(vocabulary: Vocabulary, public: bool) -> str:
    """A tag for the page's head that gives the scripts the classes, the colours and the limits."""
    classes: list[dict[str, Any]] = [
        {
            "name": name,
            "rgb": palette(vocabulary)[label].tolist(),
            "size": vocabulary.thing(label)[:2] if label >= FIRST_OBJECT else None,
        }
        for label, name in enumerate(vocabulary.classes)
    ]
    values = {
        "classes": classes,
        "public": public,
        "layers": LAYERS,
        "fade": IMAGINED_FADE,
        "maxSide": MAX_SIDE,
        "glow": (BELIEF_OPACITY * 255).round().tolist(),
    }
    return "<script>window.DAR = {};</script>".format(json.dumps(values).replace("<", "\\u003c"))
