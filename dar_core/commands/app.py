"""`dar app`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.commands import options
from dar_core.commands.options import Checkpoint, Device, Matrix


def app(
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    habitat_python: options.HabitatPython = None,
    habitat_gpu: options.HabitatGpu = None,
    habitat_episodes: Annotated[
        Path | None, Option(help="A Habitat episode file to offer in the Navigate tab.")
    ] = None,
    scenes: options.Scenes = None,
    detector: options.Detector = None,
) -> None:
    """Serve the app on this machine."""
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.ui.page import serve
    from dar_core.worlds.habitat.episodes import read_episodes

    habitat = options.habitat_setup(habitat_python, habitat_gpu, detector)
    episodes = read_episodes(habitat_episodes, scenes) if habitat_episodes else []
    serve(Reasoner.load(checkpoint, matrix, device), habitat, episodes, port, browser)
