"""Category names in Gibson, MP3D, HM3D and COCO, as our labels."""

from dar_core.maps.vocabulary import WALL, Vocabulary

# HM3D's annotators wrote free text. These are its common names for our classes.
_OTHER_NAMES = {
    "chair": (
        "armchair",
        "dining chair",
        "office chair",
        "desk chair",
        "kitchen chair",
        "computer chair",
        "sofa chair",
    ),
    "couch": ("l-shaped sofa", "sofa set", "sofa seat"),
    "potted plant": ("decorative plant", "ornamental plant", "flowerpot", "flower pot"),
    "bed": ("bunk bed", "bed small"),
    "toilet": ("toilet seat",),
    "tv": ("monitor", "led tv", "wall tv"),
    "dining-table": ("kitchen table", "dinner table"),
    "oven": ("stove", "oven and stove"),
    "sink": ("washbasin", "bathroom sink", "kitchen sink", "bath sink"),
    "book": ("books",),
    "clock": ("wall clock", "alarm clock"),
    "vase": ("flower vase",),
    "cup": ("mug",),
}
_OURS = {other: ours for ours, others in _OTHER_NAMES.items() for other in others}


def label_of(category: str, vocabulary: Vocabulary) -> int:
    """The object label for a category, or WALL for one that the vocabulary lacks."""
    return vocabulary.find(category) or vocabulary.find(_OURS.get(category.strip().casefold(), category)) or WALL
