"""What the benchmark commands share: progress, and where results go."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

Case = TypeVar("Case")
Out = Annotated[Path, Option(help="The folder for results. Give it again to resume.")]
Workers = Annotated[int, Option(min=1, help="Processes. The results are the same with any number.")]
Seed = Annotated[int, Option(min=0, max=2**20)]
CORES = min(os.cpu_count() or 1, 8)


def measured(
    cases: Mapping[str, Case],
    measure: Callable[[Case], dict[str, Any]],
    out: Path,
    conditions: dict[str, Any],
    workers: int,
) -> list[dict[str, Any]]:
    """The results, in the order of `cases`."""
    from rich.console import Console
    from rich.progress import track

    from dar_core.evaluation.harness import run_cases

    stream = run_cases(cases, measure, out, conditions, workers)
    rows = dict(track(stream, "Measuring", len(cases), console=Console(stderr=True), transient=True))
    return [rows[name] for name in cases]


def publish(out: Path, markdown: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.md").write_text(markdown + "\n", encoding="utf-8")
    print(markdown)
