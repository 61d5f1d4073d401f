from dataclasses import replace

import numpy as np
import pytest

from dar_core import Camera, InputError, Observation
from dar_core.maps.grid import bounding_box
from dar_core.maps.vocabulary import GIBSON, WALL
from dar_core.worlds.detector import Detector, Watch, object_in
from tests.scenery import box_depth, looking

SHAPE, LENS = (120, 160), [[100, 0, 79.5], [0, 100, 59.5], [0, 0, 1]]
ROOM, POSE = [[0, 0, 0], [4, 3, 2.5]], looking((0.5, 1, 0.9), 0.2)


def frame_of(boxes):
    depth = box_depth(POSE, LENS, SHAPE, ROOM, boxes)
    frame = Observation.from_matrix(depth, POSE, Camera.from_intrinsics(LENS, SHAPE))
    return replace(frame, colour=np.zeros((*SHAPE, 3), np.uint8))


@pytest.mark.parametrize(
    "parts",
    [
        [[[2, 1.5, 0], [4, 3, 0.6]]],  # a bed in a corner: deep, and against two walls
        [[[2.5, 1, 0], [2.55, 1.05, 0.9]], [[2.5, 1.4, 0], [2.55, 1.45, 0.9]], [[2.5, 1, 0.8], [2.55, 1.45, 0.9]]],
        [[[3.97, 1, 1], [4, 2, 1.5]]],  # a TV on the wall
    ],
)
def test_a_box_labels_its_object_and_not_the_room_round_it(parts):
    frame = frame_of(parts)
    true = frame.depth < frame_of([]).depth - 1e-3
    found = object_in(bounding_box(true, 1), frame.points(), frame.has_depth)
    assert found[true].mean() > 0.7 and true[found].mean() > 0.75


def test_changes_follow_a_colon():
    assert Detector.parse("a/b:size=320, confidence=0.5,every=2") == Detector("a/b", 320, 0.5, 2)
    assert Detector.parse(r"C:\models\b") == Detector(r"C:\models\b")
    for bad in ("a/b:size=big", "a/b:speed=2", "a/b:confidence=2"):
        with pytest.raises(InputError, match="size=32 to 2048"):
            Detector.parse(bad)


def test_a_watch_rests_between_frames_but_not_while_it_sees_the_target(monkeypatch):
    seen, frame, bed = [], frame_of([]), GIBSON.label("bed")

    def labelled(_, frame, vocabulary):
        seen.append(frame.pose.heading)
        return replace(frame, labels=np.full(SHAPE, bed if frame.pose.heading == 2 else WALL), scores=np.ones(SHAPE))

    monkeypatch.setattr(Detector, "labelled", labelled)
    watch = Watch(Detector(every=2), GIBSON, bed)
    frames = [watch(replace(frame, pose=replace(frame.pose, heading=turn))) for turn in (0, 1, 2, 3, 4, 2)]
    assert seen == [0, 2, 3] and np.isnan(frames[1].scores).all() and bed in frames[-1].labels


def test_a_segmentation_model_labels_by_its_own_names_and_another_kind_is_refused(tmp_path):
    transformers = pytest.importorskip("transformers")
    small = {"hidden_sizes": [8] * 4, "depths": [1] * 4, "num_attention_heads": [1] * 4, "decoder_hidden_size": 8}
    config = transformers.SegformerConfig(id2label={0: "wall", 1: "sofa, couch, lounge", 2: "tv-merged"}, **small)
    model = transformers.SegformerForSemanticSegmentation(config)
    model.decode_head.classifier.bias.data[1] = 100
    model.save_pretrained(tmp_path / "segments")
    transformers.SegformerImageProcessor().save_pretrained(tmp_path / "segments")
    detector, frame = Detector(str(tmp_path / "segments"), size=64), frame_of([])
    assert detector.labels(GIBSON) == {GIBSON.label("couch"), GIBSON.label("tv")}
    assert (frame.labels == WALL).all() and (detector.labelled(frame, GIBSON).labels == GIBSON.label("couch")).all()
    transformers.SegformerForImageClassification(config).save_pretrained(tmp_path / "classifies")
    with pytest.raises(InputError, match="neither detects nor segments"):
        Detector(str(tmp_path / "classifies")).labels(GIBSON)
