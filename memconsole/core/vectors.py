"""What an embedder makes of a text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Embedding(NamedTuple):
    whole: Vector
    sentences: Vector | None = None  # a row for each, if the text is too long for one vector
