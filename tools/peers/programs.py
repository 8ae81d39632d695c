"""Runs Pleat and other programs, and measures the processor time that they take."""

import argparse
import resource
import shlex
import shutil
import subprocess
from pathlib import Path

BUILT_PLEAT = Path(__file__).resolve().parents[2] / "build/bin/pleat"


def add_pleat_option(parser: argparse.ArgumentParser) -> None:
    default = str(BUILT_PLEAT) if shutil.which(BUILT_PLEAT) else "pleat"
    parser.add_argument("--pleat", default=default, help="the program (default: %(default)s)")


def run(*command: str | Path) -> str:
    """Standard output. A failure ends the script, with the program's own message."""
    try:
        process = subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        raise SystemExit(f"{command[0]}: {error.strerror}") from error
    if process.returncode:
        failure = f"{shlex.join(map(str, command))} ended with status {process.returncode}"
        raise SystemExit(process.stderr + failure)
    return process.stdout


def children_seconds() -> float:
    """User plus system time of all the programs that have been run."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_timed(*command: str | Path) -> tuple[str, float]:
    """Standard output, and processor seconds."""
    before = children_seconds()
    return run(*command), children_seconds() - before
