"""The one shape in which every alignment is kept: half-open character offsets into two texts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Records = NDArray[Any]

LINK = np.dtype([("start", "i4"), ("end", "i4"), ("target_start", "i4"), ("target_end", "i4")])
MATCH = np.dtype([*LINK.descr, ("similarity", "f2")])


def records(dtype: np.dtype[Any], *columns: ArrayLike) -> Records:
    table = np.empty(np.shape(columns[0]), dtype)
    for name, column in zip(dtype.names or (), columns, strict=True):
        table[name] = column
    return table
