"""The `fluentjobs` command, inside the test's process and as a process of its own."""

import io
import json
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from fluentjobs.cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(*argv, stdin=b""):
    given, out, err = (io.TextIOWrapper(io.BytesIO(it), "utf-8") for it in (stdin, b"", b""))
    with patch("sys.stdin", given), redirect_stdout(out), redirect_stderr(err):
        code = main(list(map(str, argv)))
    return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def refusal(*argv, **options):
    """The message of a command that is refused, and so prints no data."""
    result = command(*argv, **options)
    assert (result.code, result.out) == (2, ""), result
    return result.err


@contextmanager
def process(*argv, start=("-m", "fluentjobs"), **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, *start, *argv], **pipes | options) as child:
        try:
            yield child
        finally:
            child.kill()


def finished(child, stdin=None):
    out, err = child.communicate(stdin, timeout=60)
    return Result(child.returncode, out, err)
