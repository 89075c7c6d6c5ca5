"""The base of the algorithms' classes, which holds settings and conditions in a picklable form."""

from collections.abc import Mapping
from typing import Any, ClassVar

from . import _conditions, _conditions_folder, _settings
from ._arrays import payload_columns
from ._context import Context
from ._errors import ConditionsError, warn
from ._native import FilePath, Handle, c_text, call, ffi, lib, make, sized
from ._runner import Runner
from ._settings import Key
from ._warnings import Collector


def new_chain() -> Handle:
    return make("hepcl_chain", lib.hepcl_chain_release, lib.hepcl_chain_create)


def settings_in_force(conditions: Handle, key: int, given: Handle) -> dict[str, Any]:
    if not conditions:
        return _settings.values_of(given)
    arguments = (lib.hepcl_conditions_settings, conditions, key, given)
    return _settings.values_of(make("hepcl_settings", lib.hepcl_settings_release, *arguments))


class Declared(Runner):
    """What an algorithm shares with a chain that is declared as a whole: its conditions."""

    keys: ClassVar[dict[str, Key]]
    presets: ClassVar[tuple[str, ...]]
    _declaration: ClassVar[Handle]

    def _start(self, conditions: Any, device: Context | str | int | None, **state: Any) -> None:
        doubts: list[str] = []
        intervals = (
            []
            if conditions is None
            else _conditions.gather(self._declaration, conditions, doubts.append)
        )
        context = device if isinstance(device, Context) else Context(device)
        self.__setstate__(state | {"intervals": intervals, "doubts": doubts, "context": context})
        self._review()

    def __getstate__(self) -> dict[str, Any]:
        return self._state | {"intervals": list(map(tuple, self._state["intervals"]))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        intervals = [_conditions.Interval(*fields) for fields in state["intervals"]]
        self._state: dict[str, Any] = state | {"intervals": intervals}
        self._first_start = min((interval.since for interval in intervals), default=0)
        self._conditions = _conditions.create(intervals) if intervals else ffi.NULL
        self._prepare(state["context"], state.get("doubts", []))

    def _review(self) -> None:
        """Refuses settings and conditions that no run could use, and warns of doubtful ones."""
        records = _conditions.records_of(self._declaration).values()
        if not self._conditions and any(
            record.role == lib.HEPCL_RECORD_REQUIRED for record in records
        ):
            raise ConditionsError(f"{type(self).__name__} needs conditions")
        found = Collector()
        call(lib.hepcl_binding_review_conditions, self._build_chain(), found.handler)
        self._doubts += found.doubts
        for message in dict.fromkeys(self._doubts + found.remarks):
            warn(message)

    def _key_of(self, run: int | None, lumi: int) -> int:
        return self._first_start if run is None else _conditions.key_of((run, lumi))

    def record(self, name: str, run: int | None = None, lumi: int = 0) -> dict[str, Any]:
        """A copy of a record's columns, in the conditions of that run or else the earliest."""
        if not self._conditions:
            raise ConditionsError(f"there are no conditions, and so no record {name}")
        return payload_columns(_conditions.find(self._conditions, name, self._key_of(run, lumi)))

    def save_conditions(self, folder: FilePath) -> None:
        """Writes all its conditions, with their intervals, into a new or empty folder.

        That serves as `conditions` or `--conditions`. The preset and the keys are no part of it.
        """
        if not self._conditions:
            raise ConditionsError("there are no conditions to save")
        _conditions_folder.save(self._declaration, self._state["intervals"], folder)


class Algorithm(Declared):
    """The base of the class that each algorithm has. Threads may share one, and it can be pickled.

    Args:
        preset: One of `presets`.
        config: A JSON file or a dict of keys, which overrides the preset.
        conditions: A folder; a dict from records to files or tables; a list of those; or a dict
            from the first run, or (run, lumi), to any of these.
        device: A Context, or the `device` of one.
        **keys: They override all else. None restores a default. The name of a record of rows, such
            as `modules`, takes its file or table for all runs.

    Attributes:
        keys: A dict from the name of each key to its Key.
        presets: The names of the presets.
        context: The Context that it runs on.
    """

    def __init__(
        self,
        preset: str | None = None,
        *,
        config: FilePath | Mapping[str, Any] | None = None,
        conditions: Any = None,
        device: Context | str | int | None = None,
        **keys: Any,
    ) -> None:
        if config is not None and not isinstance(config, Mapping):
            config = _settings.read_config(self._declaration, preset, config)
        records = _conditions.take_records(self._declaration, keys, self.keys)
        conditions = _conditions.with_records(conditions, records)
        assignments = _settings.assignments_of(config or {}) + _settings.assignments_of(keys)
        self._start(conditions, device, preset=preset, assignments=assignments)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._given = _settings.create(self._declaration, state["preset"], state["assignments"])
        super().__setstate__(state)

    def _add_to_chain(self, chain: Handle, name: str | None, sources: Mapping[str, str]) -> None:
        """`sources` has the source of each input that is not to take the default one."""
        c_name = c_text(name)
        pairs = [(c_text(taken_as), c_text(source)) for taken_as, source in sources.items()]
        wires = ffi.new("hepcl_wire[]", pairs)
        step = sized(
            "hepcl_step",
            name=c_name,
            settings=self._given,
            conditions=self._conditions,
            wires=wires,
            wire_count=len(pairs),
        )
        call(lib.hepcl_chain_add_step, chain, step)

    def _build_chain(self) -> Handle:
        chain = new_chain()
        self._add_to_chain(chain, None, {})
        return chain

    def settings(self, run: int | None = None, lumi: int = 0) -> dict[str, Any]:
        """The value of every key, with the conditions of that run or else the earliest.

        Given back as `config`, keys that follow others go on doing so.
        """
        return settings_in_force(self._conditions, self._key_of(run, lumi), self._given)

    def __repr__(self) -> str:
        state = self._state
        preset = [repr(state["preset"])] if state["preset"] else []
        return f"{type(self).__name__}({', '.join(preset + state['assignments'])})"
