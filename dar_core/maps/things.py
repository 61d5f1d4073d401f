"""A whole home's things that have no class, such as its bathtub or a set of keys, and the JSON that lists them."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from dar_core.errors import InputError
from dar_core.maps.grid import Box

_MOST_THINGS, _LONGEST_NAME, _HEIGHT_LIMIT_M = 2000, 100, 10.0
_FORM = '{"name": "towel", "box": [top, left, bottom, right], "height_m": [lowest, highest]}'


@dataclass(frozen=True)
class PlacedThing:
    name: str
    box: tuple[int, int, int, int]  # top, left, bottom and right, in the map's cells; the last two are just past it
    height_m: tuple[float, float]  # of its lowest and its highest point
    kind: str | None = None  # what it is, if it goes by another name: a "couch" that is "somewhere to sit"

    @property
    def slices(self) -> Box:
        top, left, bottom, right = (max(edge, 0) for edge in self.box)
        return slice(top, bottom), slice(left, right)

    @property
    def is_raised(self) -> bool:
        """Whether it hangs on a wall or stands on something."""
        return self.height_m[0] > 0.2


Things = tuple[PlacedThing, ...]


def things_in(things: Things, box: Box) -> Things:
    """Those that reach into `box`, in the cells of a map that is cut to it."""
    down, across, height, width = int(box[0].start), int(box[1].start), *(span.stop - span.start for span in box)
    moved = ((thing, (a - down, b - across, c - down, d - across)) for thing in things for a, b, c, d in [thing.box])
    return tuple(replace(thing, box=at) for thing, at in moved if at[0] < height and at[1] < width and min(at[2:]) > 0)


def things_to_json(things: Things) -> list[dict[str, Any]]:
    return [{key: value for key, value in asdict(thing).items() if value} for thing in things]


def things_from_json(entries: Iterable[Any]) -> Things:
    things = []
    for number, entry in enumerate(entries, 1):
        if number > _MOST_THINGS:
            raise InputError(f"it lists over {_MOST_THINGS} things, which is the limit.")
        try:
            name, (top, left, bottom, right) = entry["name"].strip(), map(int, entry["box"])
            low, high = map(float, entry["height_m"])
            kind = entry["kind"].strip() if "kind" in entry else None
            sized = top < bottom and left < right and -_HEIGHT_LIMIT_M < low < high < _HEIGHT_LIMIT_M
            if not (sized and 0 < len(name) <= _LONGEST_NAME and name.isprintable()):
                raise ValueError(entry)
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
            raise InputError(f"its thing number {number} is not of the form {_FORM}.") from None
        things.append(PlacedThing(name, (top, left, bottom, right), (low, high), kind))
    return tuple(things)


def things_to_lines(things: Things) -> str:
    return "\n".join(map(json.dumps, things_to_json(things)))


def things_from_lines(text: str) -> Things:
    """From JSON Lines, as in a `.things.jsonl` file."""
    try:
        return things_from_json(json.loads(line) for line in text.splitlines() if line.strip())
    except json.JSONDecodeError as error:
        raise InputError(f"its things are listed one a line, as {_FORM}, not {error.doc[:80]!r}.") from None
