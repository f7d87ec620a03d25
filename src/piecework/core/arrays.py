"""Names for the kinds of array that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# Elements are left open because NumPy's and OpenCV's stubs lose their type in most operations.
Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[Any]
Points: TypeAlias = NDArray[Any]
"""Points of the plane as complex numbers, x + iy, with y down: multiplying by 1j turns clockwise."""
Pixels: TypeAlias = NDArray[Any]
"""An 8-bit picture indexed [row, col], with RGB on a third axis if it has colour."""
