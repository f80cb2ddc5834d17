"""A file's data: dicts with text keys, lists, text, booleans and None.

A number stays the text that was written, because only the reader of a key knows whether `1.10`
is a version.
"""

from __future__ import annotations

import math
import re
from typing import Any

LARGEST = 4 * 2**20  # Bytes of a file, and characters of its text with aliases written out.
DEEPEST = 64
TOO_DEEP = f"it is nested more than {DEEPEST} deep, which no job is."

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


class Bare(str):
    """A number, or one of YAML's words for true and false, as it was written."""

    __slots__ = ()


def plain(data: Any) -> Any:
    """A copy in JSON's own types. What YAML's versions read differently, as `010`, stays text."""
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(item) for item in data]
    if not isinstance(data, Bare):
        return data
    value = TRUTHS.get(data.lower(), number(data))
    return str(data) if value is None else value


def number(text: str) -> int | float | None:
    """The finite number that decimal text means."""
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else None


def key_of(parent: str, step: str | int) -> str:
    """The path of an entry or an item, as errors show it."""
    if isinstance(step, int):
        return f"{parent}[{step}]"
    shown = step if step.isprintable() and 0 < len(step) <= 80 else ascii(step[:80])
    return f"{parent}.{shown}" if parent else shown
