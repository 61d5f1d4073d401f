"""From the network's early guesses to a calibrated belief."""

import numpy as np

from dar_core.maps.grid import Field, Mask

# The belief is read from the steps above this share of the schedule. A network that is not shown
# the seen map learns of it only through RePaint, and so later.
READ_ABOVE = {True: 0.8, False: 0.5}
_DOUBT = 0.3  # chosen on the tuning homes


def calibrated(chance: Field, unknown: Mask) -> Field:
    """Real homes surprise the network, so a share of each unsure guess is spread evenly over the unknown.

    The expected amount of the target stays the same.
    """
    doubted = _DOUBT * chance * (1 - chance)
    return np.asarray(chance - doubted + unknown * (doubted.sum() / max(np.count_nonzero(unknown), 1)), chance.dtype)
