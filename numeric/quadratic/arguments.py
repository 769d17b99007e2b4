"""Arguments are checked at the door, and an error names the one at fault."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbolic.errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Seed = np.random.Generator | int

_LARGEST = 1e50  # The solvers take fourth powers of a radius.


def numbers(name: str, value: ArrayLike, *shapes: tuple[int | str, ...]) -> NDArray[Any]:
    """A finite, non-empty array of one of the shapes, in which a letter is any size. An array is not copied."""
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(entry, Real) for entry in array.flat):
            array = array.astype(float)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"`{name}`: expected an array of floats, with rows of equal length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"`{name}`: expected real numbers, but found entries of type {array.dtype}")
    if np.ma.is_masked(value):
        raise InputError(f"`{name}`: expected a value in every entry, but some are masked")
    if array.size == 0:
        raise InputError(f"`{name}`: expected at least one entry, but it is empty")
    if not any(_has_shape(array, shape) for shape in shapes):
        wanted = " or ".join(str(shape).replace("'", "") for shape in shapes)
        raise InputError(f"`{name}`: expected shape {wanted}, but found {array.shape}")
    # NaN spreads to both extremes, and unlike `isfinite` these allocate nothing.
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        place = [int(index) for index in np.argwhere(~np.isfinite(array))[0]]
        raise InputError(f"`{name}`: expected finite numbers, but found {array[tuple(place)]} at {place}")
    return array


def _has_shape(array: NDArray[Any], shape: tuple[int | str, ...]) -> bool:
    return array.ndim == len(shape) and all(
        isinstance(wanted, str) or wanted == size for wanted, size in zip(shape, array.shape, strict=True)
    )


def floats(name: str, value: ArrayLike, *shapes: tuple[int | str, ...]) -> Array:
    return numbers(name, value, *shapes).astype(float)


def indices(name: str, value: ArrayLike, shape: tuple[int | str, ...], below: float = 2**31) -> Indices:
    array = numbers(name, value, shape)
    if (wrong := array[(array < 0) | (array >= below) | (array % 1 != 0)]).size:
        raise InputError(f"`{name}`: expected whole numbers from 0 to {below - 1}, but found {wrong[0]}")
    return array.astype(np.intp)


def magnitude(name: str, value: Any) -> float:
    """A finite number that is at least 0. It may be a `Decimal`, as the library's values are."""
    try:
        number = math.nan if isinstance(value, str | bytes | complex) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= _LARGEST:
        raise InputError(f"`{name}`: expected a number from 0 to {_LARGEST:g}, but found {value!r}")
    return number


def count(name: str, value: Any, least: int = 1) -> int:
    """A whole number, which may be written as `1e6`."""
    try:
        if value == int(value) >= least:
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"`{name}`: expected a whole number that is at least {least}, but found {value!r}")


def generator(rng: Seed) -> np.random.Generator:
    if isinstance(rng, np.random.Generator) or (isinstance(rng, Integral) and int(rng) >= 0):
        return np.random.default_rng(rng)
    raise InputError(f"`rng`: expected a NumPy `Generator` or a seed that is at least 0, but found {rng!r}")
