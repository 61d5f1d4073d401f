"""Plotly figures. Plotly reads tags in its text, so every name and reason is escaped."""

import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from dar_core.knowledge.matrix import RELATIONS, KnowledgeMatrix
from dar_core.maps.grid import Field

SERIES = ("#8892a6", "#0072b2", "#e69f00", "#cc79a7")
_ACCENT = "#6d66e8"
_RISING = [[0, "rgba(109,102,232,0.04)"], [0.5, "rgba(109,102,232,0.45)"], [1, "#4b41d9"]]
_DIVERGING = [[0, "#e66101"], [0.5, "rgba(150,150,150,0.08)"], [1, "#4b41d9"]]
Interval = tuple[float, float, float, int]  # mean, low, high, count


def _dressed(figure: go.Figure, **layout: Any) -> go.Figure:
    clear = "rgba(0,0,0,0)"
    figure.update_layout(
        template="none", paper_bgcolor=clear, plot_bgcolor=clear, font_size=11, hoverlabel_align="left"
    )
    figure.update_xaxes(automargin=True, fixedrange=True, gridcolor="rgba(140,150,170,0.18)", zeroline=False)
    figure.update_yaxes(automargin=True, fixedrange=True, gridcolor="rgba(140,150,170,0.18)", zeroline=False)
    return figure.update_layout({"margin": {"l": 8, "r": 8, "t": 8, "b": 8}, **layout})


def _heatmap(
    values: Field, classes: Sequence[str], hover: list[list[str]], axes: tuple[str, str], **style: Any
) -> go.Figure:
    names = [escape(name) for name in classes]
    trace = go.Heatmap(
        z=values.tolist(), x=names, y=names, hovertext=hover, hoverinfo="text", xgap=1, ygap=1, showscale=False
    )
    figure = _dressed(go.Figure(trace.update(textfont_size=9, **style)))
    figure.update_xaxes(title=axes[0], showgrid=False, type="category", tickangle=-50, dtick=1)
    return figure.update_yaxes(title=axes[1], showgrid=False, type="category", autorange="reversed", dtick=1)


def matrix_figure(matrix: KnowledgeMatrix, values: Field, relation: str, against: Field | None = None) -> go.Figure:
    """`values`, or their difference from `against`. Hovering a cell shows the reason that was given for its column."""

    def hover(row: int, column: int) -> str:
        seen = matrix.classes[column]
        lines = [f"{seen} suggests {matrix.classes[row]}: {values[row, column]:.2f}"]
        if against is not None:
            lines.append(f"In the other matrix: {against[row, column]:.2f}")
        for name in RELATIONS if relation == "fused" else (relation,):
            if reason := matrix.reasons.get(name, {}).get(seen):
                lines += textwrap.wrap(f"{name.capitalize()}: {reason}", 50, max_lines=6)
        return "<br>".join(map(escape, lines))

    hovers = [[hover(row, column) for column in range(len(values))] for row in range(len(values))]
    shown = values if against is None else values - against
    scale = {"colorscale": _RISING, "zmin": 0} if against is None else {"colorscale": _DIVERGING, "zmin": -1}
    text = [[f"{value:.1f}".replace("0.", ".") if abs(value) >= 0.05 else "" for value in row] for row in shown]
    return _heatmap(
        shown, matrix.classes, hovers, ("Seen", "Predicted"), zmax=1, text=text, texttemplate="%{text}", **scale
    )


def confusion_figure(counts: np.ndarray, classes: Sequence[str]) -> go.Figure:
    hovers = [
        [escape(f"{n} predicted {said}; there: {real}") for said, n in zip(classes, row)]
        for real, row in zip(classes, counts)
    ]
    text = [[str(n or "") for n in row] for row in counts.tolist()]
    axes = ("Predicted", "Really there")
    return _heatmap(np.sqrt(counts), classes, hovers, axes, colorscale=_RISING, text=text, texttemplate="%{text}")


def share_figure(shares: Mapping[str, Sequence[float]], name: str) -> go.Figure:
    """One class's share of the model's guess through each run."""
    figure = go.Figure()
    for (title, values), colour in zip(shares.items(), SERIES):
        progress = np.linspace(0, 1, len(values)).tolist()
        figure.add_scatter(x=progress, y=list(values), name=escape(title), mode="lines", line_color=colour)
    figure.update_xaxes(title=f"The guess's share of {escape(name)}, through the run", tickformat=".0%")
    figure.update_yaxes(title="Share", tickformat=".2~%", rangemode="tozero")
    return _dressed(figure, hovermode="x unified")


def sweep_figure(curves: Mapping[str, Mapping[float, Interval]], axis: str) -> go.Figure:
    """A chart for each measure, with 95% intervals. Values are evenly spaced."""
    figure = make_subplots(1, max(len(curves), 1), subplot_titles=list(curves), horizontal_spacing=0.05)
    for column, curve in enumerate(curves.values(), 1):
        mean, low, high, count = np.array(list(curve.values())).T
        bars = {"array": (high - mean).tolist(), "arrayminus": (mean - low.clip(0)).tolist(), "thickness": 1.2}
        figure.add_scatter(
            x=[f"{value:g}" for value in curve],
            y=mean.tolist(),
            error_y=bars,
            customdata=count.tolist(),
            hovertemplate="%{y:.2f} over %{customdata} seeds. Click for the maps.<extra></extra>",
            mode="lines+markers",
            marker_size=9,
            line_color=_ACCENT,
            row=1,
            col=column,
        )
    figure.update_xaxes(title=axis, type="category").update_yaxes(rangemode="tozero").update_annotations(font_size=12)
    return _dressed(figure, showlegend=False, hovermode="x", margin={"l": 8, "r": 8, "t": 30, "b": 8})
