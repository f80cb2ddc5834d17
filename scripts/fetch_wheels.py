"""Prepares the packaging tests, which have no network.

For the oldest and the newest supported Python of this machine, `.venv-wheels/oldest` and `newest`
get an environment with `build`, and in its `wheels` all that building and installing us needs.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = (ROOT / "pyproject.toml").read_text("utf-8")
# Fails in a Python that cannot make an environment, and in a pyenv shim that is not selected.
PROBE = "import ensurepip, sys; print(sys.implementation.name, *sys.version_info[:4])"


def output(*argv: str | Path) -> str:
    return subprocess.run(argv, capture_output=True, text=True).stdout.strip()


def pythons() -> dict[tuple[int, ...], Path]:
    """The supported releases of CPython on PATH and under pyenv, by version."""
    oldest = (3, int(re.findall(r'requires-python = ">=3\.(\d+)"', PROJECT)[0]))
    paths = [Path(sys.executable)]
    for folder in os.get_exec_path():
        paths += [p for p in Path(folder).glob("python3.*") if p.suffix[1:].isdecimal()]
    if shutil.which("pyenv"):
        paths += Path(output("pyenv", "root")).glob("versions/*/bin/python3")
    found = {}
    for path in filter(shutil.which, paths):
        match = re.fullmatch(r"cpython (\d+) (\d+) (\d+) final", output(path, "-c", PROBE))
        if match and (version := tuple(map(int, match.groups()))) >= oldest:
            found.setdefault(version, path)
    return found


def prepare(folder: Path, python: Path) -> None:
    builders = re.findall(r'"(.+?)"', re.findall(r"^requires = (.*)", PROJECT, re.MULTILINE)[0])
    pip = [folder / "bin/python", "-m", "pip", "--quiet"]
    subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
    subprocess.run([*pip, "install", "build"], check=True)
    subprocess.run([*pip, "wheel", "--wheel-dir", folder / "wheels", ROOT, *builders], check=True)
    for ours in folder.glob("wheels/fluentjobs-*"):  # The tests build their own.
        ours.unlink()


if __name__ == "__main__":
    found = pythons()
    for name, version in (("oldest", min(found)), ("newest", max(found))):
        print(f"The {name} Python is {'.'.join(map(str, version))}: {found[version]}", flush=True)
        prepare(ROOT / ".venv-wheels" / name, found[version])
