"""Devices, and each process's contexts on them."""

import dataclasses
import threading
from typing import Literal

from ._errors import ArgumentError, warn
from ._native import Handle, c_text, call, ffi, lib, make, sized, text, whole


@dataclasses.dataclass(frozen=True)
class Device:
    """An OpenCL device, with the fields of `hepcl devices --json`."""

    name: str
    type: Literal["gpu", "cpu", "other"]
    platform: str
    driver: str
    compute_units: int
    memory_bytes: int
    local_bytes: int
    rounds_correctly: bool
    tuning_file: str | None = None


def _device_from(device: Handle) -> Device:
    return Device(
        text(device.name),
        "gpu" if device.is_gpu else "cpu" if device.is_cpu else "other",
        text(device.platform),
        text(device.driver),
        device.compute_units,
        device.memory_bytes,
        device.local_bytes,
        device.rounds_correctly,
        text(device.tuning_file) or None,
    )


def _warn_of_ignored_tuning(device: Handle) -> None:
    if warning := text(device.tuning_warning):
        warn(warning)


_opening = threading.RLock()


def start_drivers() -> int:
    count = ffi.new("size_t *")
    with _opening:
        call(lib.hepcl_binding_start_drivers, count)
    return int(count[0])


def devices() -> list[Device]:
    """All OpenCL devices. A place in this list can serve as `device`.

    If there is none, or a GPU's driver is not registered, a warning says what to do.
    """
    found, described = [], sized("hepcl_device")
    for index in range(start_drivers()):
        call(lib.hepcl_device_describe, index, described)
        found.append(_device_from(described))
        _warn_of_ignored_tuning(described)
    advice = ffi.new("hepcl_error *")
    if lib.hepcl_binding_advise_on_drivers(len(found), advice):
        warn(text(advice.message))
    return found


@dataclasses.dataclass(frozen=True)
class Context:
    """A device, with its programs, memory and uploaded conditions. Equal ones are one and the same.

    It opens at its first use in each process. Zero means the default.

    Args:
        device: "gpu", "cpu", an index or part of a name. Default: $HEPCL_DEVICE, else the best.
            With "all", or a list such as "0,2", several devices share the events of each run.
        threads: The most cores that a CPU device uses, and the most threads that read and copy.
        memory_limit: Bytes of device memory.
        conditions_limit: Bytes of conditions that stay on the device.
        wait: "driver" is quickest, but spins on a core while a GPU works; "sleep" does not.
    """

    device: str | int | None = None
    _: dataclasses.KW_ONLY
    threads: int = 0
    memory_limit: int = 0
    conditions_limit: int = 0
    wait: Literal["driver", "sleep"] = "driver"

    def describe(self) -> Device:
        """The device that was chosen, or the first of several."""
        return _device_from(lib.hepcl_context_device(opened(self).handle))

    def counts(self) -> dict[str, int]:
        """Bytes, jobs, uploads and so on in this process: the fields of hepcl_context_counts."""
        counts = sized("hepcl_context_counts")
        lib.hepcl_context_get_counts(opened(self).handle, counts)
        fields = ffi.typeof(counts).item.fields
        return {name: getattr(counts, name) for name, _ in fields if name != "size"}


class OpenContext:
    """The C context that a Context stands for in this process."""

    def __init__(self, wanted: Context) -> None:
        if wanted.wait not in ("driver", "sleep"):
            raise ArgumentError(f'wait takes "driver" or "sleep", not {wanted.wait!r}')
        device = c_text(None if wanted.device is None else str(wanted.device))
        options = sized(
            "hepcl_context_options",
            device=device,
            waiting=lib.HEPCL_WAIT_ASLEEP if wanted.wait == "sleep" else lib.HEPCL_WAIT_IN_DRIVER,
            threads=whole("threads", wanted.threads, 2**32 - 1),
            memory_limit=whole("memory_limit", wanted.memory_limit),
            conditions_limit=whole("conditions_limit", wanted.conditions_limit),
        )
        start_drivers()
        release = lib.hepcl_context_release
        self.handle = make("hepcl_context", release, lib.hepcl_context_create, options)
        self.is_lost = False
        self.threads = options.threads
        chosen = lib.hepcl_context_device(self.handle)
        _warn_of_ignored_tuning(chosen)
        if caveat := lib.hepcl_binding_caveat(chosen, options):
            warn(f"{text(chosen.name)} {text(caveat)}")


_opened: dict[Context, OpenContext] = {}


def opened(wanted: Context) -> OpenContext:
    with _opening:
        if wanted not in _opened or _opened[wanted].is_lost:
            _opened[wanted] = OpenContext(wanted)
        return _opened[wanted]
