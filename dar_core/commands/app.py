"""`dar app`."""

from typing import Annotated

from typer import Option

from dar_core.commands.options import Checkpoint, Device, Matrix


def app(
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Serve the app on this machine."""
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.ui.page import serve

    serve(Reasoner.load(checkpoint, matrix, device), port, browser)
