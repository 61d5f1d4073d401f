"""Options that several subcommands share."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dar_core.errors import InputError
from dar_core.methods import Method
from dar_core.resources import shipped

if TYPE_CHECKING:
    from dar_core.maps.vocabulary import Vocabulary
    from dar_core.worlds.habitat.process import HabitatSetup

Checkpoint = Annotated[Path | None, Option(help="Weights from `dar train`. Default: the shipped ones.")]
Matrix = Annotated[Path | None, Option(help="A knowledge matrix. Default: the shipped one.")]
Device = Annotated[str | None, Option(help="cpu, cuda or mps. Default: a GPU if there is one.")]
Classes = Annotated[str, Option(help="gibson, hm3d, mp3d, or your own object classes with commas between.")]
Floor = Annotated[str | None, Option(help="Which floor, of a file that has several. Default: the first.")]
CellSize = Annotated[
    float | None, Option(min=0.01, max=1, help="A cell's side in metres, if the file does not say. Default: 0.05.")
]
Layout = Annotated[
    str | None, Option(help="Settles a map file that could be read in two ways: gibson, mp3d, l3mvn, and others.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that this command did not write.")]
Predictor = Annotated[str | None, Option(metavar="FILE.py:NAME", help="Your own map predictor, in place of ours.")]
Guidance = Annotated[
    list[str] | None, Option(metavar="FILE.py:NAME", help="Your own guidance term, besides ours. Repeat for more.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
SensorFaults = Annotated[
    str | None, Option(help="'typical', or such as missed=0.5,false=0.1,depth_noise=0.01,drift=0.02.")
]
InHabitat = Annotated[bool, Option("--habitat", help="Export the map to Habitat, and run it there.")]
HabitatPython = Annotated[str | None, Option(help="The Python that has Habitat. Default: $DAR_HABITAT_PYTHON.")]
HabitatGpu = Annotated[
    int | None, Option(help="The GPU that Habitat renders on; -1 is the CPU. Default: 0 if there is one.")
]
Scenes = Annotated[Path | None, Option(help="The folder of Habitat scenes. Default: data/scene_datasets.")]
Detector = Annotated[
    str | None, Option(help="Label Habitat's frames with this Hugging Face detection or segmentation model.")
]


class PresetName(str, Enum):
    default = "default"
    paper_short = "paper-short"
    paper = "paper"


def parse_cell(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.split(","))
    except ValueError:
        raise InputError(f"A cell is ROW,COL in whole numbers, such as 120,85, not {text!r}.") from None
    return row, col


def parse_point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise InputError(f"A point is X,Y in metres, such as 1.5,-2, not {text!r}.") from None
    return x, y


def named_methods(predictor: str | None, guidance: list[str] | None) -> list[Method]:
    terms = [Method.named(name, "guidance term") for name in guidance or ()]
    return [Method.named(predictor, "map predictor"), *terms] if predictor else terms


def model_files(checkpoint: Path | None, matrix: Path | None) -> list[Path]:
    """All that loading a reasoner may read."""
    weights = checkpoint or shipped("checkpoints")
    folder = weights if weights.is_dir() else weights.parent
    return [
        weights,
        folder / "model.safetensors",
        matrix or folder / "knowledge.json",
        shipped("assets", "knowledge.json"),
    ]


def vocabulary_of(checkpoint: Path | None) -> "Vocabulary":
    """For the shipped weights, this does not wait for PyTorch, so a bad map is refused at once."""
    from dar_core.maps.vocabulary import GIBSON

    if checkpoint is None:
        return GIBSON
    from dar_core.diffusion.checkpoint import load

    return load(checkpoint).config.vocabulary


def habitat_setup(python: str | None, gpu: int | None, detector: str | None) -> "HabitatSetup":
    from dar_core.worlds.habitat.process import HabitatSetup

    given: dict[str, Any] = {"python": python, "gpu": gpu, "detector": detector}
    return HabitatSetup(**{name: value for name, value in given.items() if value is not None})
