"""Short names for the types that every layer passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Numbers = NDArray[np.float64]
