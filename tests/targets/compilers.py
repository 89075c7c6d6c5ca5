"""Builds a program with AMD's or Intel's back end, and reads what each kernel needs."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Usage:
    """Spilled and private bytes are for one item. The private ones do not include the spilled."""

    items: int
    lanes: int
    registers: int
    local_bytes: int
    spilled_bytes: int
    private_bytes: int
    waves: int


class BuildError(Exception):
    pass


class Compiler(Protocol):
    def command(self, options: str) -> list[str]:
        """Builds program.cl in the working folder."""

    def version(self) -> str: ...

    def usages(self, log: str, folder: Path, items: int) -> dict[str, Usage]: ...


def run(command: list[str], folder: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode:
        raise BuildError(f"{' '.join(command)}\n{done.stdout}")
    return done.stdout


def number(label: str, text: str, default: int | None = None) -> int:
    found = re.search(rf"{label}\s*(\d+)", text)
    if found:
        return int(found[1])
    if default is None:
        raise BuildError(f"the compiler does not give {label!r}:\n{text}")
    return default


@dataclass(frozen=True)
class Clang:
    processor: str
    lanes: int
    device_libraries: Path

    def command(self, options: str) -> list[str]:
        # ROCm's OpenCL adds this define, and optimises at this level.
        return [
            *("clang-19", "-x", "cl", "-D__OPENCL_VERSION__=200", "-O3"),
            *("-target", "amdgcn-amd-amdhsa", f"-mcpu={self.processor}"),
            f"--rocm-device-lib-path={self.device_libraries}",
            *("-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics"),
            *("-Wl,--no-undefined", *options.split(), "program.cl", "-o", "program"),
        ]

    def version(self) -> str:
        return run(["clang-19", "--version"]).splitlines()[0]

    def usages(self, log: str, folder: Path, items: int) -> dict[str, Usage]:
        found = {}
        for remarks in log.split("Function Name: ")[1:]:
            scratch = number(r"ScratchSize \[bytes/lane\]:", remarks)
            # CDNA also counts the values that it parks in its accumulators, which need no memory.
            spilled = min(scratch, 4 * number("VGPRs Spill:", remarks))
            found[remarks.split()[0]] = Usage(
                items=items,
                lanes=self.lanes,
                registers=number("VGPRs:", remarks) + number("AGPRs:", remarks, 0),
                local_bytes=number(r"LDS Size \[bytes/block\]:", remarks),
                spilled_bytes=spilled,
                private_bytes=scratch - spilled,
                waves=number(r"Occupancy \[waves/SIMD\]:", remarks),
            )
        return found


@dataclass(frozen=True)
class Ocloc:
    """Intel calls a wave a thread, and a SIMD a vector engine. A core has several engines."""

    device: str
    register_bytes: int
    threads: int
    engines: int
    core_local_bytes: int = 128 << 10

    def command(self, options: str) -> list[str]:
        return [
            *("ocloc", "compile", "-file", "program.cl", "-device", self.device),
            *("-options", options, "--format", "zebin", "-output", "program", "-output_no_suffix"),
        ]

    def version(self) -> str:
        return run(["dpkg-query", "-W", "libigc1"])

    def waves(self, threads_of_group: int, registers: int, local_bytes: int) -> int:
        """ocloc does not give the occupancy. Local memory comes in powers of two from 1 KiB."""
        groups = self.engines * (self.threads * 128 // registers) // threads_of_group
        if local_bytes:
            allotted = max(1024, 1 << (local_bytes - 1).bit_length())
            groups = min(groups, self.core_local_bytes // allotted)
        return -(-groups * threads_of_group // self.engines)

    def usages(self, log: str, folder: Path, items: int) -> dict[str, Usage]:
        # The binary describes its kernels in a section of YAML.
        binary = (folder / "program").read_bytes().decode("latin-1")
        description = binary.partition("\nkernels:\n")[2].partition("kernels_misc_info:")[0]
        found = {}
        for entry in re.split(r"^  - name:", description, flags=re.MULTILINE)[1:]:
            name = entry.split()[0]
            if name.startswith("Intel_Symbol_Table"):
                continue
            lanes, registers = number("simd_size:", entry), number("grf_count:", entry)
            local_bytes = number("slm_size:", entry, 0)
            # The description rounds the room for spills up, so the warning has the better figure.
            warned = number(rf"kernel {name} .* spilled around", log, 0) * self.register_bytes
            spilled = warned or number(r"spill_fill_space\s+size:", entry, 0)
            # Ponte Vecchio has one room for both, whose size is a thread's and not an item's.
            shared = max(0, number(r"single_space\s+size:", entry, 0) - spilled) // lanes
            found[name] = Usage(
                items=items,
                lanes=lanes,
                registers=registers,
                local_bytes=local_bytes,
                spilled_bytes=-(-spilled // lanes),
                private_bytes=number(r"private_space\s+size:", entry, shared),
                waves=self.waves(-(-items // lanes), registers, local_bytes),
            )
        return found
