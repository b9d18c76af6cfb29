"""Running the `psafa` command in this process."""

import contextlib
import io
import shlex
import sys
from typing import NamedTuple
from unittest import mock

import pytest

from psafa_symbolic import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def psafa(line, *more):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["psafa", *shlex.split(line), *map(str, more)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        cli.main()
    return Outcome(stopped.value.code, out.getvalue(), err.getvalue())
