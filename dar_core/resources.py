"""The files that ship with the package."""

from pathlib import Path


def shipped(*parts: str) -> Path:
    """A path under `assets` or `checkpoints`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / parts[0]).is_dir() else package.parent).joinpath(*parts)
