"""Writes cffi's declarations, from the C headers.    usage: declare.py COMPILER OUTPUT"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

ROOT = Path(__file__).resolve().parent.parent


def main(compiler: str, output: str) -> None:
    with tempfile.TemporaryDirectory() as empty_headers:
        # cffi knows these types itself, and cannot parse the system's definitions.
        for name in ("stdbool.h", "stddef.h", "stdint.h"):
            Path(empty_headers, name).touch()
        command = [compiler, "-E", "-P", "-nostdinc", "-D__attribute__(x)=", f"-I{empty_headers}"]
        command += [f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}", "-"]
        source = "".join(f'#include "{path}"\n' for path in sorted(ROOT.glob("src/binding/*.h")))
        declarations = subprocess.check_output(command, input=source, text=True)
    ffi = cffi.FFI()
    ffi.cdef(declarations + "void free(void *memory); char *strdup(const char *text);")
    ffi.set_source("_ffi", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
