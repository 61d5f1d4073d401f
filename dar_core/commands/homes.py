"""`dar homes`."""

import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.commands.options import Classes, Layout, Overwrite
from dar_core.errors import InputError
from dar_core.fingerprint import file_digest
from dar_core.outputs import Outputs

_SHEET_HOMES, _SHEET_COLUMNS = 48, 6


class Visibility(str, Enum):
    walk = "walk"
    patches = "patches"
    none = "none"


def homes(
    out: Annotated[Path, Option(help="The folder to write to.")] = Path("runs/homes"),
    count: Annotated[int, Option(min=1)] = 12,
    seed: Annotated[int, Option(min=0)] = 0,
    area: Annotated[float | None, Option(help="Floor area in m², 25 to 250. Default: any.")] = None,
    plans: Annotated[Path | None, Option(exists=True, file_okay=False, help="Furnish this folder's plans.")] = None,
    view: Annotated[
        Visibility, Option(help="How to cut the partial view that is saved beside each home.")
    ] = Visibility.walk,
    share: Annotated[float, Option(min=0, max=1, help="How much the partial view shows.")] = 0.35,
    classes: Classes = "gibson",
    scanned: Annotated[bool, Option("--scanned", help="Roughen the homes, as a robot's scan would.")] = False,
    sheet: Annotated[Path | None, Option(help=f"A .png of the first {_SHEET_HOMES} homes.")] = None,
    source: Annotated[
        list[Path] | None, Option("--from", help="A whole map to use in place of a generated home. Repeat for more.")
    ] = None,
    habitat: Annotated[
        bool, Option("--habitat", help="Also export each home as a Habitat scene with episodes.")
    ] = False,
    episodes: Annotated[int, Option(min=1, help="Episodes in each Habitat scene.")] = 10,
    models: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="Furnish each Habitat scene with this folder's meshes: bed.glb, ..."),
    ] = None,
    layout: Layout = None,
    overwrite: Overwrite = False,
) -> None:
    """Write furnished homes, and a partial view of each."""
    import numpy as np

    from dar_core.drawing import sheets
    from dar_core.drawing.colours import coloured
    from dar_core.homes import views
    from dar_core.homes.belongings import with_things
    from dar_core.homes.furnishing import furnish
    from dar_core.homes.generator import generate_home
    from dar_core.homes.plan import Plan
    from dar_core.homes.roughening import roughen
    from dar_core.maps.map_file import MapFile
    from dar_core.maps.vocabulary import Vocabulary
    from dar_core.worlds.goal_geometry import random_starts
    from dar_core.worlds.habitat.export import export_home
    from dar_core.worlds.habitat.models import Models
    from dar_core.worlds.habitat.world import CLEARANCE_M

    if (source and (plans or area)) or (plans and area):
        raise InputError("Give only one of --from, --plans and --area.")
    if models and not habitat:
        raise InputError("--models furnishes Habitat scenes, so it needs --habitat.")
    meshes = Models(models) if models else None
    vocabulary = Vocabulary.parse(classes)
    plan_files = sorted(plans.glob("*.npz")) if plans else []
    if plans and not plan_files:
        raise InputError(f"{plans} has no .npz plans.")
    given = [MapFile.read(path, vocabulary, layout=layout) for path in source or ()]
    names = [path.stem for path in source] if source else [f"home-{seed}-{index:04d}" for index in range(count)]
    inputs = [*plan_files, *(path for each in given for path in each.sources), *(meshes.files if meshes else ())]
    # A home is this command's to replace only if it would be made in the same way again.
    making = {
        "--area": area,
        "--plans": plans and file_digest(*plan_files),
        "--models": meshes and file_digest(*meshes.files),
        "--classes": classes != "gibson" and classes,
    }
    making |= {"--scanned --seed": scanned and str(seed)}
    owner = " ".join(["homes", *(f"{option} {value}" for option, value in making.items() if value)])
    outputs = Outputs(owner, inputs, overwrite)
    if len(set(files := [f"{name}{end}".lower() for name in names for end in ("", "-seen")])) < len(files):
        raise InputError("Two of the homes would have the same file name. Rename one.")
    (pictures := Outputs("homes", inputs, overwrite)).claim(sheet, ".png")
    shown = []
    for index, name in enumerate(names):
        rng = np.random.default_rng([seed, index])
        if given:
            home = given[index].floor(None)
            outputs = Outputs(f"{owner} --from {given[index].sources[0].resolve()}", inputs, overwrite)
            print(given[index].describe(home), file=sys.stderr)
        elif plans:
            home = with_things(furnish(rng, Plan.load(plan_files[index % len(plan_files)]), vocabulary))
        else:
            home = generate_home(rng, area, vocabulary)
        if scanned:
            home = roughen(rng, home)
        with outputs.writing(path := out / f"{name}.npz") as draft:
            home.save(draft)
            if view is not Visibility.none:
                cut = views.walked_view if view is Visibility.walk else views.patch_view
                cut(rng, home, share).save(draft.with_name(f"{name}-seen.npz"))
            if habitat:
                starts = random_starts(rng, home, episodes, CLEARANCE_M)
                export_home(home, starts, draft.with_name(name), name, meshes)
            if path.exists() and file_digest(path) != file_digest(draft):  # what was made from the old home is stale
                outputs.claim(path)
                for old in (out / f"{name}-seen.npz", *(out / name).glob("*")):
                    if outputs.wrote(old):
                        outputs.discard(old)
        if index < _SHEET_HOMES:
            shown.append(coloured(home.labels, home.vocabulary))
    if sheet:
        with pictures.writing(sheet) as draft:
            sheets.sheet(shown, min(_SHEET_COLUMNS, len(names))).save(draft)
    if meshes and meshes.unused:
        print(
            f"These homes hold nothing called {', '.join(meshes.unused)}, so those models were not used.",
            file=sys.stderr,
        )
    print(f"Wrote {len(names)} homes to {out}.")
