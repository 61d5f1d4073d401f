"""Which of a detector's targets to believe: take a second look at one that is in doubt, and give up a false one."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from dar_core.maps.grid import Cells, Field, Mask, cells_of, grow
from dar_core.maps.vocabulary import FLOOR
from dar_core.navigation.evidence import Evidence
from dar_core.navigation.local_planner import LocalPlanner, Route, turn_toward
from dar_core.navigation.mapper import CELL_M, MapSnapshot, cell_at
from dar_core.planning.marching import travel_times
from dar_core.worlds.world import MAX_STEPS, Action, Observation, Pose

# Support is the votes for, less those against. Steadiness is the same for each place that had a say.
_WORTH_A_WALK = 0.35
_SURE = ((1.5, 0.5), (2.5, 0.35))  # support and steadiness: either pair will do
_SURE_AT_LAST = (1.0, 0.25)  # and after the last look, so will this
_CORE = 0.6  # of a candidate's support: points with less were only in its box
_GAP, _FEWEST_POINTS = 2, 4
_LOOKS, _LOOK_STEPS = 2, 30
_IN_DOUBT_M = 1.2  # the walk toward a candidate gathers votes until it is this near
_VANTAGE_M, _NEW_PLACE_M, _ARRIVED_M = (1.3, 2.4), 0.7, 0.15
_LAST_STEPS = 80


@dataclass(frozen=True, eq=False)
class Candidate:
    points: Cells  # indices into the evidence
    cells: Cells  # local to the snapshot
    support: float
    steadiness: float
    disputed_m: float  # see `Evidence`
    looks: int

    @property
    def is_sure(self) -> bool:
        # From close by, a detector sees too little to be believed, so only a view from farther off can refute it.
        enough, dispute_m = (_SURE, 0.0) if self.looks < _LOOKS else ((_SURE_AT_LAST,), _IN_DOUBT_M)
        if self.disputed_m > dispute_m:
            return False
        return any(self.support >= support and self.steadiness >= steadiness for support, steadiness in enough)


class SecondLook:
    def __init__(self, label: int, planner: LocalPlanner) -> None:
        self._planner = planner
        self._storeys: defaultdict[int, Evidence] = defaultdict(lambda: Evidence(label))
        self._looked_at: defaultdict[int, list[Field]] = defaultdict(list)
        self._frames = self._dead_ends = self._steps = 0
        self._candidates: list[Candidate] = []
        self.route: Route | None = None  # to the place that it is to look from

    def perceive(self, snapshot: MapSnapshot, observation: Observation) -> None:
        self._evidence, self._looks = self._storeys[snapshot.storey], self._looked_at[snapshot.storey]
        self._evidence.add(observation)
        self._frames += 1

    def at_dead_end(self) -> None:
        self._dead_ends += 1

    @property
    def must_choose(self) -> bool:
        """With nowhere left to look, or no time, the best of the doubtful is better than nothing."""
        return self._dead_ends > 1 or self._frames > MAX_STEPS - _LAST_STEPS

    def believed(self, snapshot: MapSnapshot) -> Mask:
        """The cells of the targets that it is sure of or, failing those, of any that it has not given up."""
        found = self._find(snapshot, self._evidence.support)
        kept = [each for each in found if each.is_sure] or [each for each in found if each.looks < _LOOKS]
        if self.must_choose and not any(each.is_sure for each in kept):
            found = found or self._find(snapshot, self._evidence.named.sum(axis=0))
            kept = sorted(found, key=lambda each: each.support)[-1:]
        self.route = self.route if kept else None
        self._candidates, cells = kept, np.zeros(snapshot.seen.shape, bool)
        for each in kept:
            cells[tuple(each.cells.T)] = True
        return cells

    def is_in_view(self) -> bool:
        return any(self._evidence.in_view[each.points].any() for each in self._candidates)

    def doubted(self, pose: Pose) -> Candidate | None:
        """The candidate that is being looked at again, or that is near enough to need it."""
        away = [cdist(self._evidence.points[each.points, :2], [pose.point]).min() for each in self._candidates]
        if not away or self.must_choose or self._candidates[0].is_sure or (min(away) > _IN_DOUBT_M and not self.route):
            self.route = None
            return None
        return self._candidates[int(np.argmin(away))]

    def act(self, candidate: Candidate, snapshot: MapSnapshot, pose: Pose) -> Action | None:
        """Walk to a new place, and face the candidate. None when that look is over."""
        middle = self._evidence.points[candidate.points, :2].mean(axis=0)
        if self.route is None:
            self.route, self._steps = self._to_vantage(candidate, snapshot), 0
        self._steps += 1
        if self.route and self._steps < _LOOK_STEPS:
            there = self.route.time_at(cell_at(pose.point)) < _ARRIVED_M
            if action := (not there and self._planner.steer(self.route, snapshot, pose)) or turn_toward(pose, middle):
                return action
        self._looks.append(self._evidence.points[candidate.points, :2])
        self.route = None
        return None

    def _find(self, snapshot: MapSnapshot, support: Field) -> list[Candidate]:
        evidence, seen = self._evidence, snapshot.seen
        points = np.flatnonzero(support >= _WORTH_A_WALK)
        if not len(points):
            return []
        cells = seen.clipped(seen.to_local(np.floor(evidence.points[points, :2] / CELL_M).astype(np.intp)))
        marked = np.zeros(seen.shape, bool)
        marked[tuple(cells.T)] = True
        pieces, says, found = ndimage.label(grow(marked, _GAP))[0][tuple(cells.T)], evidence.shown.sum(axis=0), []
        for piece in np.unique(pieces):
            own = np.flatnonzero(pieces == piece)
            best = np.sort(support[points[own]])[::-1][: max(len(own) // 4, _FEWEST_POINTS)].mean()
            core = own[support[points[own]] >= _CORE * best]
            if len(core) >= _FEWEST_POINTS:
                at = points[core]
                looks = sum(cdist(evidence.points[at, :2], earlier).min() < CELL_M for earlier in self._looks)
                steadiness, disputed = support[at].sum() / says[at].sum(), np.percentile(evidence.disputed_m[at], 60)
                found.append(Candidate(at, cells[core], best, steadiness, disputed, looks))
        return found

    def _to_vantage(self, candidate: Candidate, snapshot: MapSnapshot) -> Route | None:
        """To the nearest floor with a straight view of the whole candidate, away from where it has been seen from."""
        seen, marked = snapshot.seen, np.zeros(snapshot.seen.shape, bool)
        marked[tuple(candidate.cells.T)] = True
        straight = ndimage.distance_transform_edt(~marked, CELL_M)
        round_walls = travel_times(seen.known & ~snapshot.tall | marked, marked, CELL_M, order=2)
        spots = (seen.labels == FLOOR) & (straight > _VANTAGE_M[0]) & (straight < _VANTAGE_M[1])
        spots &= round_walls < straight + CELL_M
        eyes = self._evidence.eyes[self._evidence.shown[:, candidate.points].mean(axis=1) > 0.25]
        if len(eyes) and spots.any():
            spots[spots] = cdist((seen.to_global(cells_of(spots)) + 0.5) * CELL_M, eyes).min(axis=1) > _NEW_PLACE_M
        return self._planner.route(snapshot, self._planner.speeds(snapshot, through_unknown=False), spots)
