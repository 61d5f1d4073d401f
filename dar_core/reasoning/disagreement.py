"""Where a run's samples disagree."""

import numpy as np

from dar_core.maps.grid import Labels, bounding_box


def disagreement(samples: Labels) -> Labels:
    """For each cell, the chance that two different samples give it different labels, from 0 to 255."""
    levels, count = np.zeros(samples.shape[1:], np.uint8), len(samples)
    if count > 1:
        rows, cols = bounding_box((samples != samples[0]).any(axis=0))
        part = samples[:, rows, cols]
        differing = sum((part[at] != part[:at]).sum(axis=0, dtype=np.uint32) for at in range(1, count))
        levels[rows, cols] = differing * 510 // (count * (count - 1))
    return levels
