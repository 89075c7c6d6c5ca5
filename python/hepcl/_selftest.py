"""Checks a device, with the code of `hepcl selftest`."""

from ._context import Context, start_drivers
from ._native import c_text, call, ffi, lib, make
from ._progress import Progress
from ._report import Report
from ._warnings import warning_handler


def selftest(device: Context | str | int | None = None) -> Report:
    """Checks a device's arithmetic, and that each algorithm gives the known bytes on it.

    The result prints as the report of `hepcl selftest`, and is false if a check fails. It has
    `passed`, `device`, and `checks` with the `group`, `name`, `passed` and `findings` of each.

    Args:
        device: A Context, or the `device` of one.
    """
    chosen = device.device if isinstance(device, Context) else device
    name = c_text(None if chosen is None else str(chosen))
    start_drivers()
    create, release = lib.hepcl_binding_selftest_create, lib.hepcl_binding_selftest_release
    with make("hepcl_binding_selftest", release, create, name) as test:
        with Progress("compiling and testing kernels", "cases") as progress:
            while lib.hepcl_binding_selftest_next(test):
                progress.advance()
        report = ffi.new("hepcl_binding_report *")
        with warning_handler() as handler:
            call(lib.hepcl_binding_selftest_finish, test, handler, report)
        return Report(report, "passed")
