"""What differs between two completions of one map: the objects that appeared, vanished or moved, and a sentence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from dar_core.maps.objects import FittedObject, fit_objects
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, UNKNOWN, WALL

Kind = Literal["appeared", "vanished", "moved", "grew", "shrank"]

_STILL_M, _FARTHEST_M = 0.4, 2.0  # an object that went less far has not moved; one that went farther is another
_RESIZED = 1.8  # times its area
_SPECK = 0.25  # of a typical piece's area
_REPLANNED_M2 = 2.0
_MOST_NAMED = 3  # classes, for each kind of change
_NUMBERS = "two", "three", "four", "five", "six", "seven", "eight", "nine"
_SPOKEN = {"tv": "TV", "tv monitor": "TV"}


@dataclass(frozen=True)
class Change:
    """`before` is None for what appeared, and `after` for what vanished."""

    kind: Kind
    before: FittedObject | None
    after: FittedObject | None

    @property
    def object(self) -> FittedObject:
        """As it now is, or last was."""
        found = self.after or self.before
        assert found
        return found


@dataclass(frozen=True)
class Changes:
    """The objects are on `seen`'s grid."""

    seen: SemanticMap
    objects: list[Change]
    replanned_m2: float  # that were indoors and are outside, or the reverse

    @classmethod
    def between(cls, before: SemanticMap, after: SemanticMap, seen: SemanticMap) -> "Changes":
        """Two completions of `seen`, which lies on the grid of the second. Specks, and what was seen, do not count."""
        before = before.aligned_with(after)
        old, new = fit_objects(before), fit_objects(after)
        objects = [
            change
            for label in sorted({each.label for each in old + new})
            for change in _matched([a for a in old if a.label == label], [b for b in new if b.label == label], seen)
            if any(each and is_imagined(each, seen) for each in (change.before, change.after))
        ]
        was, now = (~np.isin(each.labels, (OUTSIDE, UNKNOWN, WALL)) for each in (before, after))
        replanned = (was != now) & (before.labels != WALL) & (after.labels != WALL) & (seen.labels != FLOOR)
        return cls(seen, objects, seen.area_m2(replanned.sum()))

    def ranked(self, first: Sequence[int] = ()) -> list[Change]:
        """The classes in `first`, and then the largest."""
        order, thing = {label: turn for turn, label in enumerate(dict.fromkeys(first))}, self.seen.vocabulary.thing
        return sorted(
            self.objects, key=lambda each: (order.get(each.object.label, len(order)), -thing(each.object.label).area_m2)
        )

    def sentence(self, first: Sequence[int] = ()) -> str:
        vocabulary, ranked, clauses = self.seen.vocabulary, self.ranked(first), []
        for kind in dict.fromkeys(each.kind for each in ranked):
            labels = (each.object.label for each in ranked if each.kind == kind)
            counts = list(Counter(vocabulary.classes[label] for label in labels).items())
            if len(counts) > _MOST_NAMED:
                counts[_MOST_NAMED - 1 :] = [("other thing", sum(count for _, count in counts[_MOST_NAMED - 1 :]))]
            *things, last = (counted(*each) for each in counts)
            clauses.append(f"{', '.join(things)} and {last} {kind}" if things else f"{last} {kind}")
        clauses = clauses or ["nothing appeared, vanished or moved"]
        if self.replanned_m2 >= _REPLANNED_M2:
            clauses.append(f"the home's outline changed by {self.replanned_m2:.0f} m²")
        text = "; ".join(clauses)
        return f"{text[0].upper()}{text[1:]}."


def size_of(found: FittedObject, seen: SemanticMap) -> float:
    """Its area over that of a typical piece of its class."""
    return seen.area_m2(len(found.cells)) / seen.vocabulary.thing(found.label).area_m2


def is_imagined(found: FittedObject, seen: SemanticMap) -> bool:
    """Whether it is more than a speck, and most of it is not on the seen map."""
    return size_of(found, seen) >= _SPECK and np.mean(seen.labels[tuple(found.cells.T)] == found.label) < 0.5


def counted(name: str, count: int) -> str:
    """Such as "an oven" or "two couches"."""
    name = name.replace("_", " ").replace("-", " ")
    name = _SPOKEN.get(name, name)
    if name.endswith("s") and count == 1:
        return name if " of " not in name else f"a {name}"
    if count == 1:
        return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"
    head, of, tail = name.partition(" of ")
    ending = "" if head.endswith("s") else "es" if head.endswith(("ch", "sh", "x")) else "s"
    return f"{_NUMBERS[count - 2] if count - 2 < len(_NUMBERS) else count} {head}{ending}{of}{tail}"


def _matched(old: list[FittedObject], new: list[FittedObject], seen: SemanticMap) -> Iterator[Change]:
    """Objects of one class, paired so that they go the least way in all. Nothing is paired with a speck."""
    gaps = np.array([[math.dist(a.centre, b.centre) * seen.cell_m for b in new] for a in old]).reshape(
        len(old), len(new)
    )
    pairs = [(a, b) for a, b in zip(*linear_sum_assignment(gaps.clip(max=_FARTHEST_M))) if gaps[a, b] < _FARTHEST_M]
    lost, gained = set(range(len(old))), set(range(len(new)))
    for a, b in pairs:
        sizes = size_of(old[a], seen), size_of(new[b], seen)
        resized = max(sizes) >= _RESIZED * min(sizes)
        if min(sizes) < _SPECK and (resized or gaps[a, b] >= _STILL_M):
            continue
        lost.remove(a)
        gained.remove(b)
        if resized:
            yield Change("grew" if sizes[1] > sizes[0] else "shrank", old[a], new[b])
        elif gaps[a, b] >= _STILL_M:
            yield Change("moved", old[a], new[b])
    yield from (Change("appeared", None, new[b]) for b in sorted(gained))
    yield from (Change("vanished", old[a], None) for a in sorted(lost))
