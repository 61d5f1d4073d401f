"""Figures as SVG, PDF or PNG files."""

import io
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, get_args

from dar_core.drawing.colours import Look
from dar_core.drawing.items import MOST_LETTERS, MOST_PANELS, Panel
from dar_core.drawing.panels import checked_layers, map_panel, result_panel
from dar_core.errors import InputError
from dar_core.maps.formats.native import png_note
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import GIBSON, Vocabulary

if TYPE_CHECKING:
    from dar_core.navigation.episode import Outcome
    from dar_core.navigation.recording import Recording
    from dar_core.reasoning.result import Result

    Shown = SemanticMap | Result | Outcome | Recording | Panel

FIGURES = (".svg", ".pdf", ".png")
_DPI, _NOTEBOOK_DPI, _MOST_PIXELS = 300, 110, 12e6
# Text stays text, and the same figure is the same file.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "dar", "pdf.fonttype": 42, "text.hinting": "none"}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DRAWING = threading.Lock()  # Matplotlib's settings and fonts are shared between threads


def save_figure(
    shown: "Shown | Mapping[str, Shown] | Sequence[Shown]",
    path: str | Path,
    layers: Collection[str] | None = None,
    *,
    look: Look = "plan",
    legend: bool = True,
    caption: str = "",
    sample: int = 0,
    columns: int | None = None,
    vocabulary: Vocabulary | None = None,
) -> None:
    """Draw a map, a result, an episode's outcome or a recording; or several, in a list or by title.

    A PNG of one map or one result carries the seen map, so it can be loaded as one. `vocabulary` is needed only when
    all that is shown is panels, of other classes than Gibson's.
    """
    panels, found, seen = _panels(shown, checked_layers(layers), sample)
    save_panels(panels, Path(path), vocabulary or found, look, legend, caption, columns, carried=seen)


def save_panels(
    panels: Sequence[Panel],
    path: Path,
    vocabulary: Vocabulary,
    look: Look = "plan",
    legend: bool = True,
    caption: str = "",
    columns: int | None = None,
    each_panel: Callable[[], object] = lambda: None,
    carried: SemanticMap | None = None,
) -> None:
    """`each_panel` is called before each is drawn, and may raise to stop. A PNG carries the map `carried`."""
    if path.suffix.lower() not in FIGURES:
        raise InputError(f"Cannot write {path.name}: a figure's name must end in {' or '.join(FIGURES)}.")
    if look not in get_args(Look):
        raise InputError(f"The look is {' or '.join(get_args(Look))}, not {look!r}.")
    if columns is not None and columns < 1:
        raise InputError(f"A figure has one column or more, not {columns}.")
    check_figure(len(panels), caption)
    _write(path, path.suffix.lower()[1:], _DPI, carried, panels, vocabulary, look, legend, caption, columns, each_panel)


def check_figure(panels: int, caption: str) -> None:
    if not 0 < panels <= MOST_PANELS:
        raise InputError(f"A figure has 1 to {MOST_PANELS} panels, and this one would have {panels}.")
    if len(caption) > MOST_LETTERS:
        raise InputError(f"A caption has up to {MOST_LETTERS:,} letters, and this one has {len(caption):,}.")


def as_png(thing: "Shown") -> bytes:
    """Small, for Jupyter."""
    panels, vocabulary, _ = _panels(thing, checked_layers(None), 0)
    caption = getattr(thing, "explanation", repr(thing).strip("<>"))
    _write(file := io.BytesIO(), "png", _NOTEBOOK_DPI, None, panels, vocabulary, "plan", True, caption, 1, lambda: None)
    return file.getvalue()


def _write(file: Path | IO[bytes], kind: str, dpi: float, carried: SemanticMap | None, *layout: Any) -> None:
    import matplotlib.style

    from dar_core.drawing.layout import lay_out

    options: dict[str, Any] = {"metadata": _UNDATED.get(kind)}
    if kind == "png" and carried:
        options = {"pil_kwargs": {"pnginfo": png_note(vars(carried))}}
    with _DRAWING, matplotlib.style.context(["default", _STYLE]):
        figure = lay_out(*layout)
        dpi = min(dpi, (_MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5)
        figure.savefig(file, format=kind, dpi=dpi, **options)


def _panels(shown: Any, layers: Collection[str], sample: int) -> tuple[list[Panel], Vocabulary, SemanticMap | None]:
    """Also their classes, and the seen map if there is only one."""
    titled = shown.items() if isinstance(shown, Mapping) else [("", each) for each in _listed(shown)]
    first = next((each for _, each in titled), None)
    parts = [_part(str(title), each, layers, sample, first) for title, each in titled]
    vocabularies = [vocabulary for _, vocabulary, _ in parts if vocabulary] or [GIBSON]
    widest = max(vocabularies, key=len)
    if any(each.classes != widest.classes[: len(each)] for each in vocabularies):
        raise InputError("One figure's maps must have the same classes. Convert them with `in_terms_of`.")
    return [panel for panels, _, _ in parts for panel in panels], widest, parts[0][2] if len(parts) == 1 else None


def _listed(shown: Any) -> Sequence[Any]:
    return shown if isinstance(shown, list | tuple) else [shown]


def _part(
    title: str, shown: Any, layers: Collection[str], sample: int, first: Any
) -> tuple[list[Panel], Vocabulary | None, SemanticMap | None]:
    if isinstance(shown, Panel):
        return [replace(shown, title=title or shown.title)], None, None
    if isinstance(shown, SemanticMap):
        return [map_panel(shown, title, layers)], shown.vocabulary, shown

    from dar_core.drawing import episodes  # these wait for PyTorch
    from dar_core.reasoning.result import Result

    if isinstance(shown, Result):
        against = first if isinstance(first, Result) else None
        return [result_panel(shown, title, layers, sample, against)], shown.seen.vocabulary, shown.seen
    if isinstance(shown, episodes.Outcome):
        return [episodes.outcome_panel(shown, title, layers)], vars(shown)["drawn_on"].vocabulary, None
    if isinstance(shown, episodes.Recording):
        return episodes.recording_panels(shown, layers), shown.vocabulary, None
    raise InputError(f"A figure shows maps, results, outcomes, recordings and panels, not a {type(shown).__name__}.")
