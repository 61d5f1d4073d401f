"""The options of every command that draws a figure."""

from enum import Enum
from typing import Annotated

from typer import Option


class LookName(str, Enum):
    plan = "plan"
    cells = "cells"


Layers = Annotated[
    str | None,
    Option(
        help="What to draw over the maps, with commas between, or none: belief, disagreement, target, changes, "
        "frontiers, path, agent, goal, trail, shortest, truth."
    ),
]
Look = Annotated[LookName, Option(help="An architect's plan, or one colour a cell.")]
Legend = Annotated[bool, Option(help="Put a key under the figure.")]
Caption = Annotated[str | None, Option(help='Words under the figure; "" for none.')]
