"""Names for the kinds of values that modules hand each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Phenotype: TypeAlias = str | int
Letters: TypeAlias = NDArray[np.uint16]
"""One genotype in each row, as positions in the alphabets of its loci."""
Codes: TypeAlias = NDArray[np.uint32]
"""Positions in a list of phenotypes, or `_core.UNDEFINED`."""
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[Any]
"""Machine integers of any width, or Python's where those are too small."""
