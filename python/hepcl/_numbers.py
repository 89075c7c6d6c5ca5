"""Turns any column into a numpy array, and an array into another type, without losing a digit."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import TYPES, Array
from ._errors import InputError, imported

LEAST_INEXACT_WHOLE = 2**53
# A type may derive from classes of several libraries. The first of these then counts.
LIBRARIES = ("dask", "pyarrow", "pandas", "awkward", "numpy")
# DLPack's codes for plain memory, and for memory that CUDA or ROCm has pinned.
DLPACK_HOST_DEVICES = (1, 3, 11)


@functools.lru_cache(maxsize=256)
def _library_of_type(kind: type) -> str:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((library for library in LIBRARIES if library in packages), "")


def library_of(value: object) -> str:
    """A subclass counts as its base: awkward derives from Arrow, and GeoPandas from pandas."""
    kind: type = type(value)
    return _library_of_type(kind)


def arrow_storage(column: Any) -> Any:
    """One array of Arrow's own types. awkward wraps each of its columns in an extension."""
    if hasattr(column, "chunks"):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    while hasattr(column, "storage"):
        column = column.storage
    return column


def _exact_wholes(name: str, values: Array) -> Array:
    """Python's integers in the 64-bit type that holds them all. numpy may choose float64."""
    least, most = values.min(), values.max()
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= least and most <= np.iinfo(dtype).max:
            return values.astype(dtype)
    raise InputError(f"column {name} has numbers from {least} to {most}, which fit no 64-bit type")


def _from_objects(name: str, objects: Array) -> Array:
    """With NaN for what is missing."""
    if any(isinstance(value, str | bytes) for value in objects.flat):
        return objects
    known: list[Any] = [value if np.isscalar(value) else np.nan for value in objects.flat]
    if known and all(isinstance(value, int | np.integer) for value in known):
        return _exact_wholes(name, np.array([int(value) for value in known], object)).reshape(
            objects.shape
        )
    return np.array(known).reshape(objects.shape)


def _from_dlpack(name: str, tensor: Any) -> Array:
    if tensor.__dlpack_device__()[0] not in DLPACK_HOST_DEVICES:
        raise InputError(
            f"column {name} is in a GPU's memory; copy it to the host first, as with tensor.cpu()"
        )
    try:
        # PyTorch does not lend a tensor whose gradient it tracks.
        return np.from_dlpack(tensor.detach() if hasattr(tensor, "detach") else tensor)
    except (BufferError, RuntimeError, TypeError) as error:
        raise InputError(f"column {name} has a type that numpy lacks: {error}") from None


def adopted(name: str, column: Any) -> Any:
    """A column of another library as numpy's or Arrow's, if it offers DLPack or Arrow's stream."""
    if library_of(column):
        return column
    if hasattr(column, "__dlpack_device__"):
        return _from_dlpack(name, column)
    if hasattr(column, "__arrow_c_stream__"):
        return imported("pyarrow", "parquet").chunked_array(column)
    if hasattr(column, "__arrow_c_array__"):
        return imported("pyarrow", "parquet").array(column)
    return column


def as_array(name: str, column: Any) -> Array:
    column = adopted(name, column)
    library = library_of(column)
    if library == "awkward":
        column = column.to_numpy()
    column = arrow_storage(column) if library == "pyarrow" else column
    array: Array = np.asanyarray(column)
    has_gaps = library == "pyarrow" and array.dtype.kind == "f" and "int" in str(column.type)
    if has_gaps and (np.abs(array) >= LEAST_INEXACT_WHOLE).any():
        raise InputError(
            f"column {name} has missing values beside whole numbers that would lose digits as "
            "reals; fill the gaps first"
        )
    is_rounded = array.dtype.kind == "f" and isinstance(column, list | tuple)
    if is_rounded and (np.abs(array) >= LEAST_INEXACT_WHOLE).any():
        array = np.array(column, object)
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    array = np.asarray(array)
    return _from_objects(name, array) if array.dtype.kind == "O" else array


def numbers(name: str, column: Any) -> Array:
    """An array of a type that the library knows, with NaN for what is missing."""
    if type(column) is np.ndarray and column.dtype in TYPES and column.ndim <= 2:
        return column
    array = as_array(name, column)
    if array.dtype.kind not in "biuf" or array.ndim > 2:
        raise InputError(f"column {name} is not of numbers, or has more than two dimensions")
    dtype = array.dtype.newbyteorder("=")
    if dtype not in TYPES:
        dtype = np.dtype({"b": np.uint8, "i": np.int32, "f": np.float64}[dtype.kind])
    return array.astype(dtype, copy=False)


def cast(array: Array, dtype: np.dtype[Any]) -> tuple[Array, Array]:
    """The array in that type, and where a whole number was lost."""
    with np.errstate(invalid="ignore", over="ignore"):
        converted = array.astype(dtype, copy=False)
    if converted is array or dtype.kind == "f":
        return converted, np.zeros(array.shape, bool)
    lost = (converted != array) | ((converted < 0) != (array < 0))
    if array.dtype.kind == "f":
        # So large a real may have been rounded on its way here.
        lost |= np.abs(array) >= LEAST_INEXACT_WHOLE
    return converted, lost


def exactly(name: str, array: Array, dtype: np.dtype[Any]) -> Array:
    converted, lost = cast(array, dtype)
    if lost.any():
        place = tuple(np.argwhere(np.atleast_1d(lost))[0])
        value = np.atleast_1d(array)[place]
        raise InputError(f"column {name}, row {place[0]}: {value} does not fit {dtype} exactly")
    return converted


def labels(name: str, array: Array) -> Array:
    """Particles' ids as the C reader gives them: unsigned, with a missing one as -1."""
    if array.dtype.kind == "f":
        array = exactly(name, np.where(np.isnan(array), -1, array), np.dtype(np.int64))
    return array.astype(np.uint64, copy=False)


def of_one_type(name: str, parts: Sequence[Array]) -> Sequence[Array]:
    """Arrays that can be joined. numpy would make float64 of signed and unsigned 64-bit ids."""
    dtypes = {part.dtype for part in parts}
    if len(dtypes) == 1 or np.result_type(*dtypes).kind != "f":
        return parts
    wholes = [part for part in parts if part.dtype.kind in "iu" and part.size]
    bounds = np.array(
        [0, *(int(bound) for part in wholes for bound in (part.min(), part.max()))], object
    )
    if any(dtype.kind == "f" for dtype in dtypes) and np.abs(bounds).max() < LEAST_INEXACT_WHOLE:
        return parts
    dtype = _exact_wholes(name, bounds).dtype
    return [exactly(name, part, dtype) for part in parts]
