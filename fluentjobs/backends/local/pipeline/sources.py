"""The files that make up a step's code, found from its command without running it."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

# Any other file that a command names may well be one that it writes.
_SOURCE = re.compile(
    r".*\.(py|ipynb|sh|bash|r|jl|js|pl|rb|lua|sql|jar|cntk|bs|prototxt|ya?ml|json|toml|ini|cfg|gin)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[\w./+@~-]+")
_IMPORT = re.compile(r"(?:-m|import|from)\s+([A-Za-z_]\w*)")
_LARGEST_TEXT = 2**20


def source_files(argv: Iterable[str], directory: Path, import_path: list[Path]) -> set[Path]:
    """What the words name, and then what those files import or name in turn."""
    words = list(argv)
    pending = list(_named(words, [directory]))
    pending += _mentioned(" ".join(words), [directory], [directory, *import_path])
    roots = [directory, *import_path, *(file.parent for file in pending)]
    found: set[Path] = set()
    while pending:
        file = pending.pop()
        if file in found:
            continue
        found.add(file)
        if file.stat().st_size > _LARGEST_TEXT:
            continue
        content, near = file.read_bytes(), [directory, file.parent]
        if file.suffix == ".py":
            pending += _in_python(content, near, [file.parent, *roots])
        elif b"\0" not in content:
            pending += _mentioned(content.decode("utf-8", "replace"), near, roots)
    return found


def _named(words: Iterable[str], folders: list[Path]) -> Iterator[Path]:
    for word in words:
        for folder in folders:
            path = folder / word
            # os.path takes any text, where Path raises for one that cannot be a name.
            is_file = os.path.isfile(path)  # noqa: PTH113
            if is_file and (_SOURCE.fullmatch(word) or os.access(path, os.X_OK)):
                yield Path(os.path.normpath(path))


def _imported(names: Iterable[str], roots: list[Path]) -> Iterator[Path]:
    """A package counts as a whole."""
    for name in {name.partition(".")[0] for name in names} - {""}:
        for root in dict.fromkeys(roots):
            yield from _named([f"{name}.py"], [root])
            yield from (file for file in (root / name).rglob("*.py") if file.is_file())


def _mentioned(text: str, folders: list[Path], roots: list[Path]) -> Iterator[Path]:
    yield from _named(set(_TOKEN.findall(text)), folders)
    yield from _imported(_IMPORT.findall(text), roots)


def _in_python(content: bytes, folders: list[Path], roots: list[Path]) -> Iterator[Path]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError):  # It may be for another version of Python.
        yield from _mentioned(content.decode("utf-8", "replace"), folders, roots)
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from _imported([alias.name for alias in node.names], roots)
        elif isinstance(node, ast.ImportFrom):
            yield from _imported(
                [node.module] if node.module else [a.name for a in node.names], roots
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _named([node.value, *_TOKEN.findall(node.value)], folders)
        elif isinstance(node, ast.Call) and "import" in ast.unparse(node.func):
            names = (arg.value for arg in node.args if isinstance(arg, ast.Constant))
            yield from _imported(
                [n for n in names if isinstance(n, str) and n.split(".")[0].isidentifier()], roots
            )
