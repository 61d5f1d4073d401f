"""A default run here and in another checkout, in turns."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from dar_core.diffusion.hardware import has_fast_bfloat16
from dar_core.errors import InputError
from dar_core.evaluation.measures.tables import table
from dar_core.maps.packing import Json
from dar_core.resources import shipped

_SCRIPT = Path(__file__).with_name("speed_rival.py")


def measure(other: Path) -> Json:
    """For each precision that this machine has, the seconds here and there on every example map."""
    maps = sorted((shipped("assets") / "partial").glob("*.npz"))
    with ExitStack() as stack:
        sides = [stack.enter_context(_timer(folder)) for folder in (_SCRIPT.parents[3], other)]
        return {
            precision: [[_seconds(side, path, precision) for side in sides] for path in [maps[0], *maps]][1:]
            for precision in ["float32", "bfloat16"][: 1 + has_fast_bfloat16()]
        }


@contextmanager
def _timer(folder: Path) -> Iterator["subprocess.Popen[str]"]:
    command = [sys.executable, "-c", _SCRIPT.read_text(encoding="utf-8")]
    environment = os.environ | {"PYTHONPATH": str(folder.absolute())}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process


def _seconds(process: "subprocess.Popen[str]", path: Path, precision: str) -> float:
    assert process.stdin and process.stdout
    print(path, path.stem.rpartition("_")[2], precision, sep="\t", file=process.stdin, flush=True)
    if not (answer := process.stdout.readline()):
        raise InputError("A default run failed, with the error above.")
    return float(answer)


def report(row: Json) -> str:
    lines = []
    for precision, pairs in row.items():
        ours, theirs = np.transpose(pairs)
        ratios = [f"{ratio:.2f}×" for ratio in (theirs.sum() / ours.sum(), (theirs / ours).min())]
        lines.append((precision, f"{ours.mean():.2f}", f"{theirs.mean():.2f}", *ratios))
    return table(("A default run", "Here, s", "The other checkout, s", "Speed", "On the worst map"), lines)
