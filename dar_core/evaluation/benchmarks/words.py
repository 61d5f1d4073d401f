"""The words benchmark: in a fully mapped home, how highly the belief ranks the place where a thing really is."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.evaluation.measures.statistics import estimate
from dar_core.evaluation.measures.tables import table
from dar_core.homes.things import thing_cells, thing_names, things_named
from dar_core.knowledge.words import Word
from dar_core.maps.grid import Mask
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import OUTSIDE
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings

BLIND = "Blind to the word"
_BESIDE_M, _FIRST_FEW = 1.5, 3
_COLUMNS = {
    "outranks": "The true place outranks, % of the home",
    "best": "The best of several, %",
    "first": "Found at the likeliest place, %",
    "few": f"At one of the first {_FIRST_FEW}, %",
}


def measure(homes: Mapping[str, SemanticMap], reasoners: Mapping[str, Reasoner]) -> list[Json]:
    """A row for each home, reasoner, and kind of thing that has no class and that every reasoner has a row for."""
    first, rows = next(iter(reasoners.values())), []
    for home_name, home in homes.items():
        for name in thing_names(home):
            things = [cells for thing in things_named(home, name) if (cells := thing_cells(home, thing)).any()]
            words = [each.lexicon.find(name) for each in reasoners.values()]
            if things and all(word and not home.vocabulary.find(word.name) for word in words):
                blind = first.knowing(first.matrix.with_words(Word(name)))
                for title, reasoner in {**reasoners, BLIND: blind}.items():
                    rows.append(
                        {"home": home_name, "word": name, "table": title, **_ranked(reasoner, home, name, things)}
                    )
    if not rows:
        raise InputError("None of these homes lists a thing that has a row. List them in NAME.things.jsonl.")
    return rows


def _ranked(reasoner: Reasoner, home: SemanticMap, name: str, things: list[Mask]) -> dict[str, float]:
    """A thing's belief is the mean over its cells. A tie counts for half."""
    result = reasoner.reason(home.masked(home.known), name, settings=Settings.glance())
    everywhere = result.belief[home.labels != OUTSIDE]
    own = np.array([result.belief[cells].mean(dtype=float) for cells in things], result.belief.dtype)[:, None]
    shares = ((everywhere < own).mean(axis=1) + (everywhere <= own).mean(axis=1)) / 2
    metres = ndimage.distance_transform_edt(~np.any(things, axis=0), home.cell_m)
    found = [metres[place.cell] <= _BESIDE_M for place in result.places]
    return {
        "outranks": float(shares.mean()),
        "best": float(shares.max()),
        "first": float(any(found[:1])),
        "few": float(any(found[:_FIRST_FEW])),
    }


def report(rows: list[Json]) -> str:
    titles, words = (list(dict.fromkeys(row[key] for row in rows)) for key in ("table", "word"))

    def mean(key: str, title: str, word: str | None = None) -> str:
        own = [row for row in rows if row["table"] == title and word in (None, row["word"])]
        found = estimate([row[key] for row in own], None if word else [row["home"] for row in own])
        return f"{100 * found.mean:.0f}" if word else found.text(1, 100)

    overall = [(title, *(mean(key, title) for key in _COLUMNS)) for title in titles]
    by_word = [(word, *(mean("outranks", title, word) for title in titles)) for word in sorted(words)]
    counts = (
        f"{len(rows) // len(titles)} searches for {len(words)} words in {len({row['home'] for row in rows})} homes."
    )
    return "\n\n".join([counts, table(("Rows", *_COLUMNS.values()), overall), table(("Outranks, %", *titles), by_word)])
