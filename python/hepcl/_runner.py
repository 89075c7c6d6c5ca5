"""What an algorithm and a chain share: both are a C chain, compiled at first use, and run alike."""

import functools
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, overload

from ._context import Context, OpenContext, opened
from ._errors import ArgumentError, ConditionsError, LostError, Warn, refuse, warn
from ._inputs import InputSpec
from ._native import Handle, c_text, call, lib, listed, text, whole
from ._one_event import OneEventReader
from ._progress import compiling
from ._selection import Rename, Selection
from ._sources import Sources
from ._stream import Stream, StreamOptions, WantedOutput
from ._table import Table
from ._volumes import Volumes, volumes_of

ColumnNames = Sequence[str] | None
Outputs = Sequence[str] | Mapping[str, ColumnNames]
# Each kind of run keeps its streams, and with them their queues.
MOST_KINDS_OF_RUNS = 16


def _names(given: ColumnNames) -> tuple[str, ...] | None:
    return None if given is None else tuple(given.split(",") if isinstance(given, str) else given)


def _wanted(outputs: Outputs | None, columns: ColumnNames) -> tuple[WantedOutput, ...]:
    if outputs is None:
        return (WantedOutput(None, _names(columns)),)
    if columns is not None:
        raise ArgumentError("with outputs, give the columns there: outputs={name: columns}")
    chosen = outputs if isinstance(outputs, Mapping) else dict.fromkeys(_names(outputs) or ())
    if not chosen:
        raise ArgumentError("outputs names none")
    return tuple(WantedOutput(name, _names(chosen[name])) for name in chosen)


def stream_options(
    outputs: Outputs | None = None,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    columns: ColumnNames = None,
    strict: bool = False,
    max_rows: int = 0,
    max_work: int = 0,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> StreamOptions:
    selection = Selection(volumes_of(volumes), id_column, whole("max_rows", max_rows), event_column)
    return StreamOptions(
        _wanted(outputs, columns),
        selection.mapped(rename, units),
        bool(strict),
        whole("max_work", max_work),
    )


# Most event loops pass no option, and should not pay for building these anew.
DEFAULT_OPTIONS = stream_options()


class FirstLaunch:
    """Some drivers finish compiling a chain only when it is first run."""

    is_past = False

    def notice(self) -> AbstractContextManager[None]:
        was_past, self.is_past = self.is_past, True
        return nullcontext() if was_past else compiling()


class CompiledChain:
    """A C chain on an open context, with the streams that are not in use."""

    def __init__(self, handle: Handle, context: OpenContext) -> None:
        with compiling():
            call(lib.hepcl_binding_chain_compile, handle, context.handle)
        self._first_launch = FirstLaunch()
        self.handle, self.context = handle, context
        self.inputs = {
            text(spec.name): InputSpec(spec) for spec in listed(lib.hepcl_chain_input, handle)
        }
        self.first_input = next(iter(self.inputs.values()))
        self._one_event = OneEventReader(self.first_input)
        self._idle: dict[StreamOptions, list[Stream]] = {}

    def _borrow(self, options: StreamOptions) -> tuple[Stream, list[Stream]]:
        """A stream, and the list to return it to. These steps are safe among threads."""
        idle = self._idle.get(options)
        if idle is None:
            if len(self._idle) >= MOST_KINDS_OF_RUNS:
                self._idle.clear()
            idle = self._idle.setdefault(options, [])
        try:
            return idle.pop(), idle
        except IndexError:
            return Stream(
                self.handle, options, self.context.threads, self._first_launch.notice
            ), idle

    def _sources(
        self, data: Any, further: Mapping[str, Any] | None, options: StreamOptions, warn: Warn
    ) -> Sources:
        for name in (further or {}).keys() - self.inputs.keys():
            call(lib.hepcl_binding_check_for_unset_key, self.handle, c_text(str(name)))
        return Sources(
            self.inputs, data, further or {}, options.selection, refuse if options.strict else warn
        )

    def run(
        self, data: Any, further: Mapping[str, Any] | None, options: StreamOptions, warn: Warn
    ) -> list[Table]:
        stream, idle = self._borrow(options)
        volumes, id_column, _, event_column, rename, units = options.selection
        is_plain = not (volumes or id_column or event_column or rename or units or further)
        try:
            if is_plain and len(self.inputs) == 1 and (event := self._one_event.describe(data)):
                if self._first_launch.is_past:
                    return stream.run_one_event(event, warn)
                with self._first_launch.notice():
                    return stream.run_one_event(event, warn)
            return stream.run(self._sources(data, further, options, warn), warn)
        except LostError:
            self.context.is_lost = True
            raise
        finally:
            idle.append(stream)

    def iterate(
        self, data: Any, further: Mapping[str, Any] | None, options: StreamOptions, warn: Warn
    ) -> Generator[list[Table], None, None]:
        stream, idle = self._borrow(options)
        try:
            yield from stream.iterate(self._sources(data, further, options, warn), warn)
        except LostError:
            self.context.is_lost = True
            raise
        finally:
            idle.append(stream)


def _shown(options: StreamOptions, tables: list[Table]) -> Table | dict[str, Table]:
    if options.outputs[0].name is None:
        return tables[0]
    return {str(output.name): table for output, table in zip(options.outputs, tables, strict=True)}


class Runner:
    """The base of Algorithm, Chain and Tracks."""

    context: Context

    def _prepare(self, context: Context, doubts: list[str]) -> None:
        """`doubts` are those about the conditions, which a strict run refuses."""
        self.context, self._doubts = context, doubts
        self._compiled_chain: CompiledChain | None = None
        self._compiling = threading.Lock()

    def _build_chain(self) -> Handle:
        """A new C chain, not yet compiled."""
        raise NotImplementedError

    def _compiled(self, strict: bool = False) -> CompiledChain:
        if strict and self._doubts:
            raise ConditionsError(f"{self._doubts[0]} (without strict, this is a warning)")
        with self._compiling:
            if self._compiled_chain is None or self._compiled_chain.context.is_lost:
                self._compiled_chain = CompiledChain(self._build_chain(), opened(self.context))
            return self._compiled_chain

    def _run(
        self, data: Any, warn: Warn, inputs: Mapping[str, Any] | None = None, **options: Any
    ) -> Any:
        """`run`, with another way to warn."""
        wanted = stream_options(**options)
        return _shown(wanted, self._compiled(wanted.strict).run(data, inputs, wanted, warn))

    @overload
    def run(self, data: Any, *, outputs: Outputs, **options: Any) -> dict[str, Table]: ...

    @overload
    def run(self, data: Any, *, outputs: None = None, **options: Any) -> Table: ...

    def run(  # type: ignore[misc]
        self,
        data: Any,
        *,
        volumes: Volumes | None = None,
        id_column: str | None = None,
        columns: ColumnNames = None,
        strict: bool = False,
        max_rows: int = 0,
        max_work: int = 0,
        event_column: str | None = None,
        rename: Rename | None = None,
        units: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        outputs: Outputs | None = None,
    ) -> Table | dict[str, Table]:
        """The first output, with the input's events. The first call compiles. The GIL is released.

        Args:
            data: The first input: a dict of arrays, a frame, an Arrow table or stream, an awkward
                array, a Table, or one or more paths to CSV, HDF5, Parquet or ROOT files.
            volumes: Use only the hits of these volumes or single layers, as in [7, (8, 2)].
            id_column: Name hits by this column, not by their row in the event.
            columns: Get only these from the device.
            strict: Make every doubt about the input or the conditions an error, not a DataWarning.
            max_rows: The limit on the rows of an event; 0 for 16 million.
            max_work: The limit on the steps of an event; 0 for 4e9.
            event_column: The column that numbers the events, or "none". Default: one with a usual
                name for that, in a frame's index too.
            rename: A dict from the input's names for columns to ours, such as {"posX": "x"}.
            units: That of the input's lengths: "um", "mm", "cm" or "m". Results are in mm.
            inputs: A dict from the name of each further input to its data. Its events are matched
                to those of `data` by number.
            outputs: A list of names, or a dict from names to their columns or None. The result is
                then a dict from these names to Tables.
        """
        is_default = (
            outputs is None
            and columns is None
            and volumes is None
            and id_column is None
            and event_column is None
            and not (strict or max_rows or max_work or rename or units)
        )
        wanted = (
            DEFAULT_OPTIONS
            if is_default
            else stream_options(
                outputs,
                volumes,
                id_column,
                columns,
                strict,
                max_rows,
                max_work,
                event_column,
                rename,
                units,
            )
        )
        return _shown(wanted, self._compiled(strict).run(data, inputs, wanted, warn))

    def iterate(
        self, data: Any, *, inputs: Mapping[str, Any] | None = None, **options: Any
    ) -> Iterator[Any]:
        """Gives what `run` would, a few whole events at a time, and takes the same arguments.

        Files are read ahead while the device works. Nothing is gathered or copied, so memory stays
        flat as long as the tables are not kept. Each has the counters of its own events.
        """
        wanted = stream_options(**options)
        batches = self._compiled(wanted.strict).iterate(data, inputs, wanted, warn)
        try:
            yield from map(functools.partial(_shown, wanted), batches)
        finally:
            batches.close()
