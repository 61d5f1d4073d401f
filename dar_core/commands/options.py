"""Options that several subcommands share."""

from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.errors import InputError

Checkpoint = Annotated[Path | None, Option(help="Weights from `dar train`. Default: the shipped ones.")]
Matrix = Annotated[Path | None, Option(help="A knowledge matrix. Default: the shipped one.")]
Device = Annotated[str | None, Option(help="cpu, cuda or mps. Default: a GPU if there is one.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


class Recipe(str, Enum):
    default = "default"
    paper_short = "paper-short"
    paper = "paper"


def parse_cell(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.split(","))
    except ValueError:
        raise InputError(f"A cell is ROW,COL in whole numbers, such as 120,85, not {text!r}.") from None
    return row, col


def check_output(path: Path | None, *suffixes: str) -> None:
    """Refuse a file name before the work is done, not after."""
    if path is not None:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"Cannot write {path.name}: its name must end in {' or '.join(suffixes)}.")
        path.parent.mkdir(parents=True, exist_ok=True)
