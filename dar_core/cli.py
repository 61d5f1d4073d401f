"""The `dar` command."""

import sys

import typer

from dar_core.commands.app import app
from dar_core.commands.bench import knowledge as knowledge_benchmark
from dar_core.commands.bench.biases import biases
from dar_core.commands.bench.demonstrations import demonstrations
from dar_core.commands.bench.maps import maps
from dar_core.commands.bench.navigation import navigation
from dar_core.commands.bench.page import page
from dar_core.commands.bench.speed import speed
from dar_core.commands.figure import figure
from dar_core.commands.fit_scorer import fit_scorer
from dar_core.commands.homes import homes
from dar_core.commands.imagine import imagine
from dar_core.commands.knowledge import fit_matrix, knowledge, words
from dar_core.commands.map import map_frames
from dar_core.commands.navigate import navigate
from dar_core.commands.train import train
from dar_core.errors import InputError
from dar_core.methods import users_traceback

dar = typer.Typer(
    help="Imagine the rest of a home with a diffusion model, and walk to where the target should be.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (app, imagine, navigate, words, knowledge, fit_matrix, homes, train, fit_scorer):
    dar.command()(command)
dar.command("map")(map_frames)
bench = typer.Typer(help="Measure it.", no_args_is_help=True)
for benchmark in (
    maps,
    navigation,
    biases,
    demonstrations,
    knowledge_benchmark.knowledge,
    knowledge_benchmark.words,
    speed,
    page,
):
    bench.command()(benchmark)
dar.add_typer(figure, name="figure")
dar.add_typer(bench, name="bench")


def main(arguments: list[str] | None = None) -> None:
    try:
        dar(arguments, prog_name="dar")
    except (InputError, OSError) as error:
        print(users_traceback(error) or "", end="", file=sys.stderr)
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
