"""JSON and YAML files as data: dicts with text keys, lists, text, booleans and None.

A number stays the text that was written, because only the reader of a key knows whether `1.10`
is a version. YAML is built from the parser's events, so no tag can construct an object.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from fluentjobs.errors import JobFileError
from fluentjobs.model import saved

LARGEST = 4 * 2**20  # Bytes of a file, and characters of its text with aliases written out.
DEEPEST = 64
MOST_VALUES = 200_000
MOST_YAML_VALUES = 20_000  # YAML is read far more slowly.

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SAVED = re.compile(rb'\s*\{\s*"fluentjobs"')
_TAG = "tag:yaml.org,2002:"
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TOO_DEEP = f"it is nested more than {DEEPEST} deep, which no job is."
# Causes of broken YAML that an editor does not show.
_UNSEEN = {
    rb"(?m)^ *\t": " A line is indented with a tab. Use spaces.",
    rb"\xc2\xa0": " It holds a no-break space. Use a plain one.",
}
_NOT_TEXT = "it is not text in UTF-8 or UTF-16. Save it as UTF-8."


class Bare(str):
    """A number, or one of YAML's words for true and false, as it was written."""

    __slots__ = ()


def content_of(file: str) -> bytes:
    """As much of a file as `parse` needs to read it, or to refuse it for its size."""
    try:
        with Path(file).open("rb") as stream:
            return stream.read(saved.LARGEST + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise JobFileError(file, None, f"it cannot be read: {cause}.") from None


def parse(content: bytes, file: str) -> Any:
    """The one document in a file of JSON or YAML."""
    largest, most = LARGEST, MOST_VALUES
    if _SAVED.match(content):  # It holds all the jobs that it depends on.
        largest, most = saved.LARGEST, saved.MOST_VALUES
    if len(content) > largest:
        raise JobFileError(file, None, f"it is larger than {largest >> 20} MiB, which no job is.")
    if largest > LARGEST and saved.most_values(content) > most:  # Parsing so much takes seconds.
        raise JobFileError(file, None, f"it holds more than {most:,} values.")
    try:
        return _from_json(content, file, most)
    except UnicodeDecodeError:
        raise JobFileError(file, None, _NOT_TEXT) from None
    except json.JSONDecodeError as error:
        # YAML would read much broken JSON, as something that its author did not mean.
        if re.match(r'\s*(/[/*]|\{\s*["/])', error.doc):
            cause = f"it is not valid JSON at line {error.lineno}, column {error.colno}"
            raise JobFileError(file, None, f"{cause}: {error.msg}.") from None
    try:
        return _YamlReader(content, file).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        hints = "".join(hint for sign, hint in _UNSEEN.items() if re.search(sign, content))
        raise JobFileError(file, None, f"it is not valid YAML{place}: {problem}.{hints}") from None
    except (yaml.YAMLError, ValueError):
        raise JobFileError(file, None, _NOT_TEXT) from None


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


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object whose keys may repeat."""


def _from_json(content: bytes, file: str, most: int) -> Any:
    room = most

    def count(value: Any) -> Any:
        nonlocal room
        room -= 1
        if room < 0:
            raise JobFileError(file, None, f"it holds more than {most:,} values.")
        return value

    def bare(text: str) -> Any:
        return count(Bare(text))

    def build(value: Any, key: str, depth: int) -> Any:
        if depth > DEEPEST:
            raise JobFileError(file, None, _TOO_DEEP)
        if isinstance(value, list):
            return [build(count(item), key_of(key, n), depth + 1) for n, item in enumerate(value)]
        if not isinstance(value, _Pairs):
            return value
        entries: dict[str, Any] = {}
        for name, item in value:
            if name in entries:
                raise JobFileError(file, key_of(key, name), "the key is given twice. Keep one.")
            entries[name] = build(count(item), key_of(key, name), depth + 1)
        return entries

    try:
        parsed = json.loads(
            content,
            object_pairs_hook=lambda pairs: count(_Pairs(pairs)),
            parse_int=bare,
            parse_float=bare,
            parse_constant=bare,
        )
    except RecursionError:
        raise JobFileError(file, None, _TOO_DEEP) from None
    room = most  # The count so far only cut a long parse short.
    return build(parsed, "", 0)


class _Anchored(NamedTuple):
    value: Any
    values: int
    characters: int
    height: int


class _YamlReader:
    def __init__(self, content: bytes, file: str) -> None:
        self._events: Iterator[Any] = yaml.parse(content, _LOADER)
        self._resolver: Any = yaml.resolver.Resolver()
        self._file = file
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Any:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        documents = [self._value(next(self._events), "", 0) for _ in starts]
        found = [document for document in documents if document is not None]
        if len(found) > 1:
            raise self._error("", f"it holds {len(found)} YAML documents. Keep one in a file.")
        return found[0] if found else None

    def _error(self, key: str, cause: str) -> JobFileError:
        return JobFileError(self._file, key or None, cause)

    def _spend(self, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > DEEPEST:
            raise self._error("", _TOO_DEEP)
        if self._values > MOST_YAML_VALUES or self._characters > LARGEST:
            raise self._error(
                "",
                f"with its aliases written out, it holds more than {MOST_YAML_VALUES:,} values "
                f"or {LARGEST >> 20} MiB of text, which no job does.",
            )

    def _value(self, event: Any, key: str, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            anchored = self._anchors.get(event.anchor or "")
            if anchored is None:
                raise self._error(key, f"the alias *{event.anchor} follows no complete anchor.")
            self._spend(anchored.values, anchored.characters, depth + anchored.height)
            return anchored.value
        tag = (event.tag or "").removeprefix(_TAG)
        if tag not in ("", "!", "str", "int", "float", "bool", "null", "map", "seq"):
            raise self._error(key, f"the YAML tag {event.tag!r} is not read. Write plain data.")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._spend(1, len(getattr(event, "value", "")), depth)
        value: Any
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(key, depth + 1)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = enumerate(self._until(yaml.SequenceEndEvent))
            value = [self._value(item, key_of(key, n), depth + 1) for n, item in items]
        else:
            value = self._scalar(event, tag)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(
                value, self._values - values, self._characters - characters, self._deepest - depth
            )
        self._deepest = max(self._deepest, deepest)
        return value

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _scalar(self, event: Any, tag: str) -> str | None:
        tag = tag or self._resolver.resolve(yaml.ScalarNode, event.value, event.implicit)
        kind = tag.removeprefix(_TAG)
        if kind == "null":
            return None
        return Bare(event.value) if kind in ("int", "float", "bool") else str(event.value)

    def _mapping(self, key: str, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merges = False
        for event in self._until(yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            name = self._value(event, key, depth)
            if isinstance(event, yaml.ScalarEvent):
                name = event.value
                merges = merges or (name == "<<" and event.implicit[0])
            if not isinstance(name, str):
                cause = (
                    f"a key at line {line} is not text. If it is a {{{{template}}}}, fill it in."
                )
                raise self._error(key, cause)
            if name in entries:
                cause = f"the key is given twice, again at line {line}. Keep one."
                raise self._error(key_of(key, name), cause)
            entries[str(name)] = self._value(next(self._events), key_of(key, name), depth)
        if not merges:
            return entries
        sources = entries.pop("<<")
        merged: dict[str, Any] = {}
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise self._error(key_of(key, "<<"), "only mappings can be merged.")
            merged |= {name: value for name, value in source.items() if name not in merged}
        return merged | entries
