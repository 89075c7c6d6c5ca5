"""An algorithm compiled for a context, and the columns that it takes and gives."""

from collections.abc import Sequence

import numpy as np

from ._arrays import TYPES, Array, ColumnSpec, column_specs
from ._context import OpenContext
from ._errors import ArgumentError
from ._inputs import InputSpec
from ._native import Handle, c_text, ffi, lib, make, text
from ._review import Setup


class Request:
    """The output columns that a job is asked for."""

    def __init__(self, offered: dict[str, ColumnSpec], names: Sequence[str] | None) -> None:
        if names is None:
            names = [name for name, own in offered.items() if own.is_required]
        self.columns: dict[str, ColumnSpec] = {}
        for name in names:
            if name not in offered and name not in ("event", "run", "lumi"):
                raise ArgumentError(f"there is no column {name}, only {', '.join(offered)}")
            self.columns |= {own: offered[own] for own in (name, f"{name}_count") if own in offered}
        if not self.columns:
            raise ArgumentError(f"columns names none of {', '.join(offered)}")
        self._names = [c_text(name) for name in self.columns]
        self._listing = ffi.new("char *[]", [*self._names, ffi.NULL])
        self.output = ffi.new("hepcl_output *", {"columns": self._listing})

    def adapt(self, name: str, array: Array) -> Array:
        """Gives a column of the device the form that it has in files, whatever the interval."""
        spec = self.columns[name]
        if name == "id":
            return array.astype(np.int64)
        if spec.is_numbered and array.shape[1:] != (spec.width,):
            array = array if array.ndim == 2 else array[:, None]
            return np.pad(array, ((0, 0), (0, spec.width - array.shape[1])))
        if spec.names_rows and spec.width > 1:
            lib.hepcl_binding_pad_with_zeros(ffi.from_buffer("uint32_t[]", array), array.size)
        return array


class Processor:
    def __init__(self, context: OpenContext, settings: Handle, setup: Setup) -> None:
        conditions, starts, self.setup = setup.conditions, setup.starts, setup
        algorithm, release = lib.hepcl_settings_algorithm(settings), lib.hepcl_processor_release
        self.context, self.conditions, self.algorithm = context, conditions, algorithm
        self.handle = make(
            "hepcl_processor", release, lib.hepcl_processor_create, context.handle, settings
        )
        self.input = InputSpec(lib.hepcl_processor_input(self.handle, 0))
        self.load = lib.hepcl_binding_default_load(algorithm, context.handle)
        self.counters = [text(own) for own in algorithm.counters[0 : algorithm.counter_count]]
        self.starts = starts

        twins = [
            make("hepcl_processor", release, lib.hepcl_processor_at, self.handle, conditions, since)
            for since in starts
        ]
        self.offered: dict[str, ColumnSpec] = {}
        for twin in twins or [self.handle]:
            for name, own in column_specs(lib.hepcl_processor_output(twin, 0)).items():
                other = self.offered.get(name, own)
                self.offered[name] = own._replace(
                    width=max(own.width, other.width),
                    is_required=own.is_required or other.is_required,
                )
        self._requests: dict[tuple[str, ...] | None, Request] = {}

        # A digi's value that does not fit must be marked, which C's conversion would not do.
        is_exact = "malformed" in self.input.columns
        self.plain_columns = [
            (
                name,
                c_text(name),
                1 + own.is_numbered,
                {own.dtype} if is_exact else TYPES,
                own.is_required,
            )
            for name, own in self.input.columns.items()
        ]

    def request(self, columns: Sequence[str] | None) -> Request:
        if isinstance(columns, str):
            columns = columns.split(",")
        names = None if columns is None else tuple(columns)
        if names not in self._requests:
            self._requests[names] = Request(self.offered, names)
        return self._requests[names]
