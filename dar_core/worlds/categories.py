"""Category names in Gibson, MP3D, HM3D and COCO, as our labels.

HM3D's annotators wrote free text, and Matterport's tables say which names count as each of the six goals. We follow
them even where they are odd, since a stop at a "wall tv" or a "flowerpot" fails, and one at a "whiteboard" succeeds.
"""

from dar_core.knowledge.lexicon import Lexicon
from dar_core.maps.vocabulary import WALL, Vocabulary
from dar_core.reasoning.targets import Target

_OTHER_NAMES = {
    "chair": "armchair, highchair, recliner, chaise, beanbag, bean bag, stack of chairs",
    "couch": "sofa set, loveseat, chaise longue",
    "potted plant": "plants, flower, flowers, tree, trees, bush, bushes, grass",
    "bed": "bedframe, bed frame, bed base, headboard, bedpost, bedstead, bed sheet, mattress, hammock, cradle",
    "toilet": "toilet seat, toilet bowl, bidet, commode",
    "tv": "monitor, computer monitor, computer screen, display, plasma tv, whiteboard, bulletin board",
    "dining-table": "kitchen table, dinner table",
    "oven": "stove, oven and stove",
    "sink": "washbasin, bathroom sink, kitchen sink, bath sink",
    "book": "books",
    "clock": "wall clock, alarm clock",
    "vase": "flower vase",
    "cup": "mug",
}
_OURS = {other: ours for ours, others in _OTHER_NAMES.items() for other in others.split(", ")}
_KINDS = ("chair", "armchair", "sofa", "bed")  # a name that ends in one of these words is one,
_NO_KIND = ("baby chair", "pet bed", "flower bed")  # except these


def label_of(category: str, vocabulary: Vocabulary) -> int:
    """The object label for a category, or WALL for one that the vocabulary lacks."""
    name = category.strip().casefold()
    if (last := name.rpartition(" ")[2]) in _KINDS and name not in _NO_KIND:
        name = last
    return vocabulary.find(category) or vocabulary.find(_OURS.get(name, name)) or WALL


def with_word(vocabulary: Vocabulary, word: str) -> Vocabulary:
    """The vocabulary, with the word as one more class unless it has it."""
    return vocabulary if vocabulary.find(word) else Vocabulary((*vocabulary.classes, word))


def counts_as(category: str, word: str, vocabulary: Vocabulary) -> bool:
    """Whether the shipped table has a category as another name for a word, or as a class that will do for it."""
    if (lexicon := Lexicon(vocabulary)).find(word) is None:
        return False
    target = Target.named(word, lexicon)
    return target.is_called(category) or label_of(category, vocabulary) in target.satisfied_by
