"""The algorithms, as classes whose keywords and help come from the C key lists."""

import inspect
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from . import _conditions, _settings
from ._arrays import payload_columns
from ._context import Context, opened
from ._errors import ArgumentError, ConditionsError, Warn, refuse, warn
from ._files import FilePart, Reader, Selection, files_in, volumes_of
from ._jobs import Options, Run, join_small
from ._native import FilePath, Handle, call, ffi, lib, make, text, whole
from ._one_event import run_one_event
from ._processor import Processor
from ._review import Setup
from ._settings import Key
from ._table import Table


class Algorithm:
    """The base of Triplet, Gbts and Mahi. Threads may share one, and it can be pickled.

    Args:
        preset: One of `presets`.
        config: A JSON file or a dict of keys, which overrides the preset.
        conditions: A folder; a dict from records to files or tables; a list of those; or a dict
            from the first run, or (run, lumi), to any of these.
        device: A Context, or the `device` of one.
        **keys: They override all else. None restores a default.

    Attributes:
        keys: A dict from the name of each key to its Key.
        presets: The names of the presets.
        context: The Context that it runs on.
    """

    keys: ClassVar[dict[str, Key]]
    presets: ClassVar[tuple[str, ...]]
    _declaration: ClassVar[Handle]
    _bad_row: ClassVar[str] = "row left out"
    _own_id: ClassVar[str | None] = None

    def __init__(
        self,
        preset: str | None = None,
        *,
        config: FilePath | Mapping[str, Any] | None = None,
        conditions: Any = None,
        device: Context | str | int | None = None,
        **keys: Any,
    ) -> None:
        declaration = self._declaration
        if config is not None and not isinstance(config, Mapping):
            config = _settings.read_config(declaration, preset, config)
        doubts: list[str] = []
        self.__setstate__(
            {
                "preset": preset,
                "assignments": _settings.assignments_of(config or {})
                + _settings.assignments_of(keys),
                "intervals": []
                if conditions is None
                else _conditions.gather(declaration, conditions, doubts.append),
                "doubts": doubts,
                "context": device if isinstance(device, Context) else Context(device),
            }
        )
        self._check()

    def __getstate__(self) -> dict[str, Any]:
        return self._state | {"intervals": [tuple(own) for own in self._state["intervals"]]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        intervals = [_conditions.Interval(*own) for own in state["intervals"]]
        self._state: dict[str, Any] = state | {"intervals": intervals}
        self.context: Context = state["context"]
        self._given = _settings.create(self._declaration, state["preset"], state["assignments"])
        self._starts = sorted({own.since for own in intervals})
        self._conditions = _conditions.create(intervals) if intervals else ffi.NULL
        preset = _settings.create(self._declaration, state["preset"])
        self._setup = Setup(self._given, preset, self._conditions, self._starts)
        self._processor: Processor | None = None
        self._compiling = threading.Lock()

    def _settings_at(self, key: int | None) -> Handle:
        """None stands for the earliest."""
        if not self._starts:
            return self._given
        arguments = (self._conditions, self._starts[0] if key is None else key, self._given)
        release = lib.hepcl_settings_release
        return make("hepcl_settings", release, lib.hepcl_conditions_settings, *arguments)

    def _check(self) -> None:
        declaration = self._declaration
        if not self._starts and declaration.records[0].role == lib.HEPCL_RECORD_REQUIRED:
            raise ConditionsError(f"{type(self).__name__} needs conditions")
        for since in self._starts:
            call(lib.hepcl_conditions_check, self._conditions, since, declaration)
        doubts, remarks = self._setup.review_intervals()
        self._state["doubts"] += doubts
        for message in dict.fromkeys(self._state["doubts"] + remarks):
            warn(message)

    def _compiled(self) -> Processor:
        with self._compiling:
            if self._processor is None or self._processor.context.is_lost:
                context = opened(self.context)
                self._processor = Processor(context, self._settings_at(None), self._setup)
            return self._processor

    def settings(self, run: int | None = None, lumi: int = 0) -> dict[str, Any]:
        """The value of every key, with the conditions of that run or else the earliest.

        Given back as `config`, keys that follow others go on doing so.
        """
        key = None if run is None else _conditions.key_of((run, lumi))
        return _settings.values_of(self._settings_at(key))

    def record(self, name: str, run: int | None = None, lumi: int = 0) -> dict[str, Any]:
        """A copy of a record's columns, in the conditions of that run or else the earliest."""
        if not self._starts:
            raise ConditionsError(f"there are no conditions, and so no record {name}")
        key = self._starts[0] if run is None else _conditions.key_of((run, lumi))
        return payload_columns(_conditions.find(self._conditions, name, key))

    def run(
        self,
        data: Any,
        *,
        volumes: Iterable[int] | None = None,
        id_column: str | None = None,
        columns: Sequence[str] | None = None,
        strict: bool = False,
        max_rows: int = 0,
        max_work: int = 0,
        event_column: str | None = None,
    ) -> Table:
        """The result, with the input's events. The first call compiles. The GIL is released.

        Args:
            data: A dict of arrays, a pandas frame, an Arrow table, an awkward array, a Table, a
                path or a list of paths.
            volumes: Seeders: use only the hits of these volumes.
            id_column: Seeders: name hits by this column, not by their row in the event.
            columns: Get only these from the device.
            strict: Make every doubt about the input or the conditions an error, not a DataWarning.
            max_rows: The limit on the rows of an event; 0 for 16 million.
            max_work: The limit on the steps of an event; 0 for 4e9.
            event_column: The column that numbers the events, or "none". Default: one with a usual
                name for that, in a frame's index too.
        """
        return self._run(
            data, warn, volumes, id_column, columns, strict, max_rows, max_work, event_column
        )

    def _run(
        self,
        data: Any,
        warn: Warn,
        volumes: Iterable[int] | None = None,
        id_column: str | None = None,
        columns: Sequence[str] | None = None,
        strict: bool = False,
        max_rows: int = 0,
        max_work: int = 0,
        event_column: str | None = None,
    ) -> Table:
        processor, selects = self._compiled(), volumes is not None or id_column is not None
        if self._own_id and selects:
            raise ArgumentError(f"{type(self).__name__} takes neither volumes nor id_column")
        if strict and self._state.get("doubts"):
            raise ConditionsError(f"{self._state['doubts'][0]} (without strict, this is a warning)")
        options = Options(
            processor.request(columns),
            np.uint64 if id_column else np.uint32,
            strict,
            max_rows and whole("max_rows", max_rows),
            max_work and whole("max_work", max_work),
            self._bad_row,
            warn,
            refuse if strict else warn,
        )
        result = None if selects or event_column else run_one_event(processor, data, options)
        if result is None:
            selection = Selection(volumes_of(volumes), id_column, options.max_rows, event_column)
            result = self._run_batches(Run(processor, options), data, selection)
        if id_column:
            result.attributes = {**result.attributes, "id_column": id_column}
        return result

    def _run_batches(self, run: Run, data: Any, selection: Selection) -> Table:
        processor, doubt = run.processor, run.options.doubt
        if files := files_in(data):
            selection = selection._replace(id_column=selection.id_column or self._own_id)
            return run.over(_batches_in(files, processor, selection, doubt))
        table = processor.input.take(data, selection, doubt)
        result = run.over([(table, None)], len(table))
        result._ids = table._ids
        return result

    def __repr__(self) -> str:
        state = self._state
        preset = [repr(state["preset"])] if state["preset"] else []
        return f"{type(self).__name__}({', '.join(preset + state['assignments'])})"


def _batches_in(
    files: list[FilePart], processor: Processor, selection: Selection, doubt: Warn
) -> Iterator[tuple[Table, str]]:
    for part in files:
        events = Reader(part, processor.input.handle, selection).events(doubt)
        yield from ((table, part.path) for table in join_small(events, processor.load))


def _declare(cls: type[Algorithm], declaration: Handle) -> None:
    cls._declaration, cls.keys = declaration, _settings.keys_of(declaration)
    cls.presets = tuple(text(own.name) for own in declaration.presets[0 : declaration.preset_count])
    lines = [
        f"    {key.name} = {key.follows or key.default} {key.unit}".rstrip() + f": {key.meaning}"
        for key in cls.keys.values()
    ]
    arguments = (inspect.getdoc(Algorithm) or "").partition("\n\n")[2]
    presets = f"Presets: {', '.join(cls.presets)}"
    keys = "\n".join(["Keys, with their defaults:", *lines])
    cls.__doc__ = "\n\n".join([inspect.getdoc(cls) or "", arguments, presets, keys])

    # For completion in notebooks.
    common = list(inspect.signature(Algorithm).parameters.values())[:-1]
    defaults = {
        own.partition(".")[0]: None if "." in own else cls.keys[own].default for own in cls.keys
    }
    keyword = inspect.Parameter.KEYWORD_ONLY
    own_keys = [inspect.Parameter(name, keyword, default=own) for name, own in defaults.items()]
    cls.__signature__ = inspect.Signature(common + own_keys)  # type: ignore[attr-defined]


class Triplet(Algorithm):
    """Acts' triplet seeding.

    It takes x, y and z in mm, and optionally var_r and var_z. It gives bottom, middle, top,
    quality, vertex_z, phi, theta and qop.
    """


class Gbts(Algorithm):
    """ATLAS's graph-based seeding.

    It takes x, y and z in mm, and volume_id and layer_id or else geometry_id. It gives quality,
    hits (17 wide, of which hits_count count and the rest are 0), phi, theta and qop.
    """


class Mahi(Algorithm):
    """CMS's MAHI fit of calorimeter pulses.

    It takes id, capid, soi, and adc (8 or 10 wide) or else adc0, adc1 and so on. It gives id,
    status, fit, energy, time, chi2, energyM0, amp (a value for each pulse offset), and on
    request timeM0.
    """

    _bad_row = "digi not fitted"
    _own_id = "id"


_declare(Triplet, lib.hepcl_triplet())
_declare(Gbts, lib.hepcl_gbts())
_declare(Mahi, lib.hepcl_mahi())
