"""Labels for a frame, from any detection or segmentation model on Hugging Face."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.maps.grid import Box, Field, Mask, grow
from dar_core.maps.vocabulary import WALL, Vocabulary
from dar_core.worlds.categories import label_of
from dar_core.worlds.world import Observation

DEFAULT_MODEL = "facebook/detr-resnet-50"
_CHANGES = {"size": (int, 32, 2048), "confidence": (float, 0.05, 1), "every": (int, 1, 10)}
_COLUMNS, _SIDES = 160, ("xmin", "ymin", "xmax", "ymax")  # labels are found at the mapper's resolution
_CELL_M, _GAP = 0.04, 2  # parts of an object lie within twice this many cells of each other
_FLOOR_M = 0.08
_OVER_M = (0.15, 0.7)  # what goes on this far above a box is not the object in it; a ceiling is higher
_LEAST_SPAN = 0.2  # of a box: if nothing that stands clear of the wall spans this much, the object hangs on it
_UNSCORED = 0.95  # for a semantic model's labels, which come with no score


@dataclass(frozen=True)
class Detector:
    model: str = DEFAULT_MODEL  # a name on Hugging Face, or a folder
    size: int | None = None  # of the image's short side. None: the model's own, but no larger than the frame
    confidence: float = 0.8  # the least that counts
    every: int = 1  # in an episode, it sees one frame in this many

    @classmethod
    def parse(cls, text: str) -> "Detector":
        """From "NAME", or "NAME:size=320,confidence=0.9"."""
        model, _, changes = text.rpartition(":") if re.search(r":[^:/\\]*=[^:/\\]*$", text) else (text, "", "")
        given: dict[str, Any] = {}
        for part in filter(None, changes.split(",")):
            name, _, value = part.strip().partition("=")
            try:
                kind, low, high = _CHANGES[name]
                given[name] = kind(value)
                if not low <= given[name] <= high:
                    raise ValueError(value)
            except (KeyError, ValueError):
                takes = ", ".join(f"{name}={low} to {high}" for name, (_, low, high) in _CHANGES.items())
                raise InputError(f"A detector takes {takes}; not {part!r}.") from None
        return cls(model, **given)

    def labels(self, vocabulary: Vocabulary) -> set[int]:
        """The object labels that it can give. This loads the model."""
        names = _pipeline(self.model, self.size).model.config.id2label.values()
        return {_label(name, vocabulary) for name in names} - {WALL}

    def labelled(self, observation: Observation, vocabulary: Vocabulary) -> Observation:
        assert observation.colour is not None
        pipeline, shape = _pipeline(self.model, self.size), observation.depth.shape
        _fit(pipeline.image_processor, self.size, min(shape))
        found = pipeline(Image.fromarray(observation.colour), threshold=self.confidence)
        stride = max(shape[1] // _COLUMNS, 1)
        small, regions = observation.reduced(stride), []
        points, size = small.points(), small.depth.shape
        for each in found:
            if (label := _label(each["label"], vocabulary)) == WALL:
                continue
            if "mask" in each:
                mask = np.asarray(each["mask"].resize(size[::-1], Image.Resampling.NEAREST)) > 0
            else:
                left, top, right, bottom = (max(round(each["box"][side] / stride), 0) for side in _SIDES)
                mask = object_in((slice(top, bottom), slice(left, right)), points, small.has_depth)
            regions.append((mask, label, each["score"] or _UNSCORED))
        labels, scores = np.full(size, WALL, np.uint8), np.zeros_like(small.depth)
        for mask, label, score in sorted(regions, key=lambda region: region[2]):
            labels[mask], scores[mask] = label, score
        whole = np.ix_(*((np.arange(side) // stride).clip(max=end - 1) for side, end in zip(shape, size)))
        return replace(observation, labels=labels[whole], scores=scores[whole])


class Watch:
    """A detector on a robot. It rests between frames as `every` says, but never while the target is in sight."""

    def __init__(self, detector: Detector, vocabulary: Vocabulary, target: int) -> None:
        self._detector, self._vocabulary, self._target = detector, vocabulary, target
        self._rest = 0
        self._views: dict[tuple[float, ...], Observation] = {}  # from where it stands, so that turning back is free

    def __call__(self, frame: Observation) -> Observation:
        view = tuple(np.round([*frame.pose.point, *frame.pose.ahead], 3))
        self._views = {other: seen for other, seen in self._views.items() if other[:2] == view[:2]}
        if view not in self._views:
            if self._rest:
                self._rest -= 1
                return replace(frame, labels=np.full_like(frame.labels, WALL), scores=frame.depth * np.nan)
            self._views[view] = found = self._detector.labelled(frame, self._vocabulary)
            self._rest = 0 if (found.labels == self._target).any() else self._detector.every - 1
        return replace(self._views[view], pose=frame.pose)


@cache
def _pipeline(model: str, size: int | None) -> Any:
    try:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        kinds = " ".join(transformers.AutoConfig.from_pretrained(model, trust_remote_code=False).architectures or ())
        if not re.search("ForObjectDetection|Segmentation", kinds):
            raise ValueError(f"it is {kinds or 'of no known kind'}, which neither detects nor segments.")
        task = "object-detection" if "ForObjectDetection" in kinds else "image-segmentation"
        pipeline = transformers.pipeline(task, model, trust_remote_code=False)
    except ImportError as error:
        raise InputError(
            f'The detector needs an extra: pip install ".[detector]". ({str(error).strip()[:90]})'
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the detector {model}: {str(error).splitlines()[0]}") from error
    pipeline.model.to(memory_format=torch.channels_last)
    return pipeline


def _fit(processor: Any, size: int | None, frame: int) -> None:
    if own := processor.size.get("shortest_edge"):
        processor.size = {**dict(processor.size), "shortest_edge": size or min(own, frame)}
    elif size:
        processor.size = {"height": size, "width": size}


def _label(name: str, vocabulary: Vocabulary) -> int:
    """ADE20K's names are lists of synonyms, and COCO's panoptic ones have endings, as in "table-merged"."""
    return label_of(re.sub(r",.*|(-(merged|other|stuff))+$", "", name), vocabulary)


def object_in(box: Box, points: Field, has_depth: Mask) -> Mask:
    """A box also holds floor, walls and other things. Of the pieces that they make from above, its object spans it."""
    mask, standing = np.zeros_like(has_depth), has_depth & (points[..., 2] > _FLOOR_M)
    inside, over = points[box][standing[box]], (slice(0, box[0].start), box[1])
    if not len(inside):
        return mask
    corner = inside[:, :2].min(axis=0)
    cells = tuple(((inside[:, :2] - corner) / _CELL_M).astype(np.intp).T)
    tops = np.zeros([axis.max() + 1 for axis in cells])
    np.maximum.at(tops, cells, inside[:, 2])
    above = points[over][standing[over]]
    spots = np.floor((above[:, :2] - corner) / _CELL_M).astype(np.intp)
    near = ((spots >= 0) & (spots < tops.shape)).all(axis=1)
    spots, walls = spots[near], np.zeros(tops.shape, bool)
    rise = above[near, 2] - tops[tuple(spots.T)]
    walls[tuple(spots[(rise > _OVER_M[0]) & (rise < _OVER_M[1])].T)] = True
    pieces = np.zeros(mask[box].shape, np.int32)
    for kept in (~grow(walls & (tops > 0)), True):
        pieces[standing[box]] = (ndimage.label(grow((tops > 0) & kept, _GAP))[0] * kept)[cells]
        spans = [pieces[span].size if span else 0 for span in ndimage.find_objects(pieces)]
        sizes = np.bincount(pieces.ravel())[1:] * spans
        if spans and spans[sizes.argmax()] >= _LEAST_SPAN * pieces.size:
            break
    mask[box] = pieces == sizes.argmax() + 1
    return mask
