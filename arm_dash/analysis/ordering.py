"""Row orders that are the same on every run, whatever other rows are in the table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Ints

__all__ = ["ascending"]


def ascending(*keys: NDArray[Any]) -> Ints:
    """The stable order by the first key, then the next, with NaN last.

    This is `np.lexsort` reversed, several times faster: each key is packed with the position into
    one integer, and NumPy sorts plain integers with vector instructions.
    """
    positions = np.arange(len(keys[0]))
    order = positions
    for key in reversed(keys):
        packed = _small_integers(key)[order] << 32 | positions
        packed.sort()
        order = order[packed & 0xFFFFFFFF]
    return order


def _small_integers(key: NDArray[Any]) -> Ints:
    """Numbers of at most 32 bits that sort as the key does. Counts already are."""
    if key.dtype.kind != "f":
        return key.astype(np.int64)
    missing = np.isnan(key)
    ranks = np.unique(np.where(missing, np.inf, key), return_inverse=True)[1]
    return np.asarray(ranks + missing)
