"""Labels for a scene that has no semantic sensor, from a pretrained COCO detector."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dar_core.errors import InputError
from dar_core.maps.grid import Field, Labels
from dar_core.maps.vocabulary import WALL, Vocabulary
from dar_core.worlds.categories import label_of

DEFAULT_MODEL = "facebook/detr-resnet-50"
_CONFIDENCE = 0.9
_DEPTH_BAND_M = 0.5


@cache
def _pipeline(model: str) -> Any:
    try:
        from transformers import pipeline

        return pipeline("object-detection", model)
    except ImportError as error:
        raise InputError(
            f'The detector needs an extra: pip install ".[detector]". ({str(error).strip()[:90]})'
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the detector {model}: {str(error).splitlines()[0]}") from error


def detect(model: str, colour: NDArray[np.uint8], depth: Field, vocabulary: Vocabulary) -> Labels:
    from PIL import Image

    found = _pipeline(model)(Image.fromarray(colour), threshold=_CONFIDENCE)
    boxes = [(label_of(each["label"], vocabulary), *each["box"].values()) for each in found]
    return boxes_to_labels([box for box in boxes if box[0] != WALL], depth)


def boxes_to_labels(boxes: list[tuple[int, ...]], depth: Field) -> Labels:
    """Each (label, left, top, right, bottom) labels the pixels in it that are about as far away as its middle."""
    labels = np.full(depth.shape, WALL, np.uint8)
    for label, left, top, right, bottom in sorted(boxes, key=lambda box: (box[1] - box[3]) * (box[4] - box[2])):
        box = slice(max(top, 0), bottom), slice(max(left, 0), right)
        inside = depth[box]
        rows, cols = (side // 4 for side in inside.shape)
        middle = inside[rows : len(inside) - rows, cols : inside.shape[1] - cols]
        if middle.any():
            labels[box][(np.abs(inside - np.median(middle[middle > 0])) < _DEPTH_BAND_M) & (inside > 0)] = label
    return labels
