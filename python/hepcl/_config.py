"""The command hepcl-config, which tells where pip has put the C library."""

import argparse
from pathlib import Path


def main() -> None:
    prefix = Path(__file__).resolve().parent
    answers = {
        "--prefix": ("the folder for CMAKE_PREFIX_PATH", str(prefix)),
        "--cflags": ("the flags to compile with", f"-I{prefix}/include"),
        "--libs": (
            "those to link with",
            f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib -lhepcl-io -lhepcl",
        ),
    }
    parser = argparse.ArgumentParser(prog="hepcl-config", description="Locates hepcl's C library.")
    for option, (meaning, answer) in answers.items():
        parser.add_argument(option, action="append_const", const=answer, dest="words", help=meaning)
    words = parser.parse_args().words
    if not words:
        parser.error(f"give any of {', '.join(answers)}")
    print(*words)
