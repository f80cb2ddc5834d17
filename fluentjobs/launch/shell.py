"""Writes words as POSIX shell text, quoted so that each arrives exactly as it was given."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias, TypeGuard

from fluentjobs.launch.variables import name_of
from fluentjobs.model.arguments import Reference, Variable, Word, join, parts
from fluentjobs.model.program import Argv
from fluentjobs.model.shell_text import ShellText

# How a backend writes a variable in shell text, quotes included.
Spelling: TypeAlias = Callable[[Variable], str]


_TEXT = frozenset({str})
_BARE = re.compile(r"[\w@%+=:,./-]*", re.ASCII)
_KEYWORDS = frozenset("if then else elif fi do done case esac while until for in time".split())  # noqa: SIM905
_TEMPLATE_MARK = r"\$(?=[$({])|\{(?=\{|\s*inputs|\s*outputs)|\n(?=#)"


def quote(text: str) -> str:
    """One word for the shell, in which no layer before the shell finds anything to expand.

    `$$`, `$(` and `{{` are parted by empty quotes: kubelets and template engines read them, and
    not all have an escape. Nor does a line start with `#`, which sbatch might take for a directive.
    """
    if text and _BARE.fullmatch(text):
        return text
    return re.sub(_TEMPLATE_MARK, r"\g<0>''", shlex.quote(text))


def required(variable: Variable) -> str:
    """Stops the shell if the variable is unset, where `$NAME` would give an empty word."""
    return f'"${{{variable.name}?}}"' if variable.kind == "env" else f'"${name_of(variable)}"'


def optional(variable: Variable) -> str:
    return f'"${{{name_of(variable)}-}}"'


def resolve(word: Word, known: Mapping[str, str]) -> Word:
    """The word with each variable whose value is known put in."""
    if isinstance(word, str):
        return word
    if lone := word._lone():
        return known.get(name_of(lone), word)
    return join(
        [part if isinstance(part, str) else known.get(name_of(part), part) for part in parts(word)]
    )


def resolve_all(argv: Argv, known: Mapping[str, str]) -> Argv:
    return tuple([resolve(word, known) if isinstance(word, Reference) else word for word in argv])


def text(word: Word | ShellText, spell: Spelling = required) -> str:
    if isinstance(word, str):
        return quote(word)
    if isinstance(word, ShellText):
        return word.text
    if lone := word._lone():
        return spell(lone)
    return "".join([quote(part) if isinstance(part, str) else spell(part) for part in parts(word)])


def arguments(argv: Argv, spell: Spelling = required) -> str:
    if are_bare(argv):
        return " ".join(argv)
    return " ".join([quote(w) if isinstance(w, str) else text(w, spell) for w in argv])


def are_bare(argv: Argv) -> TypeGuard[tuple[str, ...]]:
    """Whether all words are text that needs no quotes, as in most commands."""
    is_text = _TEXT.issuperset(map(type, argv)) and all(argv)
    return is_text and _BARE.fullmatch("".join(argv)) is not None  # type: ignore[arg-type]


def command_line(argv: Argv, spell: Spelling = required) -> str:
    """A whole command. Its first word is never read as an assignment or a keyword."""
    line = arguments(argv, spell)
    first = argv[0]
    if isinstance(first, str) and line.startswith(first) and _is_no_program(first):
        return f"'{first}'{line[len(first) :]}"
    return line


def _is_no_program(word: str) -> bool:
    return word in _KEYWORDS or ("=" in word and re.match(r"\w+=", word) is not None)


def last_command(argv: Argv, spell: Spelling = required) -> str:
    """A command that ends a script. If it can, it replaces the shell to get its signals."""
    replaces = ShellText not in map(type, argv) or (
        not isinstance(argv[0], ShellText)
        and all(word.is_simple() for word in argv if isinstance(word, ShellText))
    )
    return ("exec " if replaces else "") + command_line(argv, spell)


def exports(variables: Mapping[str, Word], spell: Spelling = required) -> list[str]:
    return [f"export {name}={text(value, spell)}" for name, value in variables.items()]


def process_argv(argv: Argv, first: Sequence[str] = ()) -> list[str]:
    """A plain argv where that is enough, else `sh -c` with the lines `first` and the command."""
    plain = [word for word in argv if isinstance(word, str)]
    if len(plain) == len(argv) and not first:
        return plain
    return ["/bin/sh", "-c", "\n".join([*first, last_command(argv)])]


def plain_words(argv: Argv) -> list[str] | None:
    """The words for a service that has no shell, or None if only a shell could tell them."""
    words: list[str] = []
    for word in argv:
        if isinstance(word, str):
            words.append(word)
        elif isinstance(word, ShellText) and word.is_static():
            words += shlex.split(word.text.replace("\\\n", ""))
        else:
            return None
    return words


def in_sequence(commands: Sequence[ShellText]) -> str:
    """Commands in order, up to the first that fails, each in a shell of its own."""
    if len(commands) == 1:
        return commands[0].text
    # A comment or a here-document would swallow a bracket on its own line.
    return " && ".join(
        f"(\n{c.text}\n)" if re.search(r"[#\n]|\\$", c.text) else f"( {c.text} )" for c in commands
    )
