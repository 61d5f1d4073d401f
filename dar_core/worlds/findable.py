"""A home made ready for a search for whatever was typed."""

from dataclasses import replace

import numpy as np

from dar_core.homes.things import as_things, things_named, with_class
from dar_core.knowledge.lexicon import Lexicon
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.reasoning.targets import Target


def findable(home: SemanticMap, text: str, lexicon: Lexicon) -> tuple[SemanticMap, str]:
    """The home and the target's name, for a simulator. Whatever answers to the word, by any name, goes under that one.

    So "bath" finds a bathtub, and "somewhere to sit" any chair or couch. A thing that the home lists by the very name
    needs no row.
    """
    if things_named(home, text) and not lexicon.find(text):
        return home, text
    target = Target.named(text, lexicon, home.vocabulary)
    if target.label is not None:
        return home, target.name
    things = tuple(
        replace(thing, name=target.name, kind=thing.name) if target.is_called(thing.name) else thing
        for thing in home.things
    )
    home, will_do = replace(home, things=things), np.isin(home.labels, target.satisfied_by)
    if not will_do.any():
        return home, target.name
    objects = as_things(home, target.satisfied_by, target.name)
    wider = Vocabulary((*home.vocabulary.classes, target.name))
    labels = np.where(will_do, np.uint8(wider.label(target.name)), home.labels)
    home = replace(home, labels=labels, opaque=home.blocks_view, vocabulary=wider)
    home = with_class(home, target.name) if things_named(home, target.name) else home
    return replace(home, things=home.things + objects), target.name
