"""The goal, the path to it, and the reason for it (paper, III-E)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dar_core.maps.frontiers import Frontier
from dar_core.maps.grid import Cell, Labels, Mask
from dar_core.maps.vocabulary import FLOOR, UNKNOWN
from dar_core.planning.distance_field import DistanceField, Option
from dar_core.planning.free_space import OPEN, FreeSpace
from dar_core.planning.marching import path_length
from dar_core.reasoning.beyond import share_behind
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.frontier_scores import FrontierScore, score_frontiers
from dar_core.reasoning.places import Place, rank_places, route_through
from dar_core.reasoning.target_belief import Clue, TargetBelief

_REACH_M = 0.75  # a target on a counter is this far from the floor at most
_IMAGINED_FLOOR_SPEED, _IMAGINED_OBSTACLE_SPEED = 0.9, 0.05
_LOOK_M = 2.0  # looking round at a goal costs as much as this walk
_USUALLY = 0.6  # a lower score is only "sometimes"
_WALK = "\0"  # stands in a sentence for the length of the path; no name can hold it


@dataclass(frozen=True)
class Goal:
    cell: Cell | None
    path: list[Cell]
    why: str
    scores: tuple[FrontierScore, ...] = ()
    places: tuple[Place, ...] = ()  # on seen ground, likeliest first
    route: tuple[Cell, ...] = ()  # through all the places
    share: float = 0.0  # of the whole belief, that the goal leads to


def choose_goal(belief: TargetBelief, sample: Labels, field: DistanceField, frontiers: Sequence[Frontier]) -> Goal:
    """The target if it has been seen. Otherwise a place on seen ground or what the settings' rule says, whichever
    holds more of the belief for its walk. `sample` is on the map's grid.
    """
    given, seen = belief.given, field.seen
    in_view, has = seen.labels == given.sought.label, given.sought.doing("has", "have")
    if goal := _toward(field, in_view, f"{has} already been seen, {_WALK} away."):
        return goal
    if not field.space.floor.any():
        return _in_an_imagined_home(given, sample, field)
    if in_view.any() and field.reachable(frontiers):
        why = f"{has} been seen, about {_WALK} away by a route that is partly imagined."
        if goal := _toward(_through_the_unknown(field, sample), in_view, why):
            return goal
    needs_room = given.target if given.sought.is_class else FLOOR  # which stands for an ordinary object
    options = [] if given.label_obstacles else field.ways_in(frontiers, needs_room)
    on_seen_ground = _through_the_places(belief, field) if any(belief.seen) or not options else None
    if not options or (on_seen_ground and np.isin(seen.labels, given.sought.satisfied_by).any()):
        return on_seen_ground or _no_goal(given.target_name, field, frontiers)
    if given.settings.goal_rule == "imagined target":
        goal = replace(nearest_imagined_target(given, sample, field, options), share=belief.unseen_share)
    else:
        goal = most_promising_frontier(belief, field, options)
    if not on_seen_ground:
        return goal
    better = max(goal, on_seen_ground, key=lambda each: each.share / (path_length(each.path, seen.cell_m) + _LOOK_M))
    return replace(better, scores=goal.scores, places=on_seen_ground.places, route=on_seen_ground.route)


def nearest_imagined_target(
    given: Conditioning, sample: Labels, field: DistanceField, options: Sequence[Option]
) -> Goal:
    """The paper's rule. For a word, its leading class stands in."""
    name, imagined = _leading(given, sample)
    imagined &= np.isin(field.regions, [o.region for o in options])
    why = f"{_stand_in(given)}The goal is the nearest {name} in the first sample, {_WALK} away."
    return _toward(_through_the_unknown(field, sample), imagined, why) or _at(
        field,
        min(options, key=lambda option: option.walk_m).cell,
        f"{_stand_in(given)}No {name} was imagined within reach, so the goal is the nearest frontier, {_WALK} away.",
    )


def most_promising_frontier(belief: TargetBelief, field: DistanceField, options: Sequence[Option]) -> Goal:
    """Our rule."""
    given, prediction = belief.given, belief.prediction
    name, regions = given.target_name, given.canvas.nearest(field.regions, beyond=OPEN)
    if len(options) == 1:
        why = f"This frontier, {_WALK} away, is the only way on to the {name}."
        return replace(_at(field, options[0].cell, why), share=belief.unseen_share)
    scores = score_frontiers(given, prediction, options, regions, belief.amount, field.start)
    best, scored = max(zip(options, scores), key=lambda pair: pair[1].score)
    share = belief.unseen_share * share_behind(given, prediction, options, regions, best, belief.on_canvas)
    why = f"Of {len(options)} frontiers, this one is the best bet for the {name}: it is {_WALK} away"
    if not given.sought.is_class and (clue := belief.clue_beyond(best.cell, regions == best.region)):
        where = "has been seen next to" if clue.seen else "is imagined behind"
        why = f"{_usually(given, clue)}, and one {where} this frontier, {_WALK} away"
    if scored.chance < (likeliest := max(each.chance for each in scores)) / 2:
        why += f". Another is likelier ({likeliest:.0%} to {scored.chance:.0%}), but this one is quick to try first."
    else:
        why += f", with {share:.0%} of the belief behind it." if share >= 0.005 else "."
    return replace(_at(field, best.cell, why), scores=tuple(scores), share=share)


def _through_the_places(belief: TargetBelief, field: DistanceField) -> Goal | None:
    given = belief.given
    amounts = {_where(given, clue): amount for clue, amount in belief.seen.items()}
    if not (places := rank_places(field, belief.objects, amounts, belief.total) if amounts else []):
        return None
    places, route = route_through(
        field, places, [_where(given, Clue(label, True, True)) for label in given.sought.satisfied_by]
    )
    first = next(place for place in places if place.stop == 1)
    clue = next(clue for clue in belief.seen if _where(given, clue) == first.why)
    if clue is None:
        lead = f"Nothing that has been seen points to the {given.target_name}, so the route is a tour, and begins"
    elif given.sought.is_class:
        lead = f"The map has no labels, and the goal is furniture that may be the {given.target_name},"
    else:
        lead = f"{_usually(given, clue)}, and one {'has been seen' if clue.seen else 'is imagined'} here,"
    why = f"{lead} {_WALK} away, with {first.share:.0%} of the belief."
    if len(places) > 1:
        why += f" The route goes through {len(places)} places, which hold {sum(each.share for each in places):.0%}."
    return replace(_at(field, first.cell, why), places=tuple(places), route=tuple(route), share=first.share)


def _where(given: Conditioning, clue: Clue | None) -> str:
    if clue is None:
        return "no clue"
    name = given.vocabulary.classes[clue.label]
    name = name if clue.seen else f"imagined {name}"
    return f"{'' if clue.is_it else 'by '}{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _usually(given: Conditioning, clue: Clue) -> str:
    """As in "The towel is usually by a toilet"."""
    target, where = given.sought, _where(given, replace(clue, seen=True))
    if clue.is_it:
        return f"{target.doing('can', 'can')} be {where}"
    return f"{target.doing('is', 'are')} {'usually' if target.near[clue.label] >= _USUALLY else 'sometimes'} {where}"


def _leading(given: Conditioning, sample: Labels) -> tuple[str, Mask]:
    """The class that stands for the target, and its cells. A thing that may be anywhere has neither."""
    if not given.sought.pull:
        return given.target_name, np.zeros(sample.shape, bool)
    return given.vocabulary.classes[given.target], sample == given.target


def _stand_in(given: Conditioning) -> str:
    if given.sought.is_class or not given.sought.pull:
        return ""
    return f"{_usually(given, Clue(given.target, given.target not in given.sought.near, True))}. "


def _no_goal(name: str, field: DistanceField, frontiers: Sequence[Frontier]) -> Goal:
    cause = (
        f"no frontier leads a body of radius {field.space.radius_m:g} m into a space with room for the {name}"
        if frontiers
        else "nothing is left to explore"
    )
    return Goal(None, [], f"There is no goal: {cause}, and no {name} is within reach.")


def _in_an_imagined_home(given: Conditioning, sample: Labels, field: DistanceField) -> Goal:
    space, (name, imagined) = (
        FreeSpace(replace(field.seen, labels=sample), field.space.radius_m),
        _leading(given, sample),
    )
    why = f"{_stand_in(given)}The goal is the nearest {name} in the first sample, {_WALK} away."
    return _toward(DistanceField(space, space.start_near(field.start)), imagined, why) or Goal(
        None, [], f"There is no goal: no floor has been seen, and the first sample has no {name} within reach."
    )


def _through_the_unknown(field: DistanceField, sample: Labels) -> DistanceField:
    """The unknown is open as far as the sample reaches, and quickest along its imagined floor."""
    speed = np.where(sample == FLOOR, _IMAGINED_FLOOR_SPEED, _IMAGINED_OBSTACLE_SPEED) * (sample != UNKNOWN)
    return DistanceField(field.space, field.start, speed)


def _toward(field: DistanceField, thing: Mask, why: str) -> Goal | None:
    found = field.approach(thing, _REACH_M) if thing.any() else None
    return found and _at(field, found[1], why, found[0])


def _at(field: DistanceField, stand: Cell, why: str, cell: Cell | None = None) -> Goal:
    path = field.path_to(stand)
    return Goal(cell or stand, path, why.replace(_WALK, f"{path_length(path, field.seen.cell_m):.1f} m"))
