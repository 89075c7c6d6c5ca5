"""The user's choices about how an input is read, which are alike for files and tables."""

from collections.abc import Mapping
from typing import NamedTuple

from ._errors import ArgumentError
from ._native import c_text, call, lib

Rename = Mapping[str, str] | str


class Selection(NamedTuple):
    """Which rows are read, which columns name them and number their events, and in what terms."""

    volumes: tuple[int, ...] = ()
    id_column: str | None = None
    max_rows: int = 0
    event_column: str | None = None
    rename: str | None = None  # as the command's --rename
    units: str | None = None

    def mapped(self, rename: Rename | None, units: str | None) -> "Selection":
        """The same with these two arguments of a call, which are checked."""
        if rename is None and units is None:
            return self
        if isinstance(rename, Mapping):
            pairs = [f"{theirs}={ours}" for theirs, ours in rename.items()]
            if unfit := [pair for pair in pairs if "," in pair]:
                raise ArgumentError(f"rename takes no name with a comma, as in {unfit[0]}")
            rename = ",".join(pairs)
        elif not isinstance(rename, str | None):
            raise ArgumentError(f"rename takes a dict such as {{'posX': 'x'}}, not {rename!r}")
        rename, units = rename or None, None if units is None else str(units)
        call(lib.hepcl_binding_check_mapping, c_text(rename), c_text(units))
        return self._replace(rename=rename, units=units)

    def of_companions(self) -> "Selection":
        """What also holds for the tables that go with the first input, such as its truth."""
        return self._replace(volumes=(), id_column=None)

    def as_in_run(self, attributes: Mapping[str, str]) -> "Selection":
        """For the hits of a result with these attributes, which give the defaults."""
        call(
            lib.hepcl_binding_check_units_given, c_text(attributes.get("units")), c_text(self.units)
        )
        named = self._replace(id_column=self.id_column or attributes.get("id_column"))
        return named.mapped(self.rename or attributes.get("rename"), self.units)

    def attributes(self) -> dict[str, str]:
        """What a result records of it."""
        texts = {"id_column": self.id_column, "rename": self.rename, "units": self.units}
        return {name: text for name, text in texts.items() if text}
