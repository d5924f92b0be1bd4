"""What the source of a custom operator's kernels tells of the calls that it takes."""

from __future__ import annotations

import dis
import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from .errors import Reply
from .kernels import KERNELS, TORCH, holds_kernels

#: The parts of PyTorch that a call passes through on its way to a custom kernel, or from it.
PLUMBING = KERNELS + tuple(
    TORCH + part
    for part in "__init__ _ops _library library _subclasses _dynamo _compile _dispatch _functorch "
    "_higher _tensor utils fx autograd functional nn overrides".split()
)
MOST_LINES = 6
MOST_ITEMS = 24
LONGEST_CHECK = 600


def is_authors(code: CodeType) -> bool:
    file = code.co_filename
    return not file.startswith((*PLUMBING, "<")) and (file.startswith(TORCH) or holds_kernels(file))


def constants_in(value: Any) -> Iterator[str]:
    is_collection = isinstance(value, tuple | frozenset | set | dict | list)
    for item in sorted(value, key=repr) if is_collection and len(value) <= MOST_ITEMS else [value]:
        is_word = isinstance(item, str) and re.fullmatch(r"[\w-]{1,24}", item)
        if is_word or (type(item) is int and item >= 0):
            yield repr(item)
        elif type(item).__name__ == "dtype":
            yield str(item)


def statement_at(frame: FrameType, number: int) -> str:
    """With the condition under which it raises, and the values of the constants that it names."""
    lines = linecache.getlines(frame.f_code.co_filename)
    first = last = min(number, len(lines))
    if lines and lines[first - 1].lstrip().startswith("raise"):
        while first > max(1, number - MOST_LINES) and not re.match(
            r"\s*(el)?if ", lines[first - 1]
        ):
            first -= 1
    text = "".join(lines[first - 1 : last])
    while text.count("(") > text.count(")") and last < min(number + MOST_LINES, len(lines)):
        text += lines[last]
        last += 1
    named = [frame.f_globals.get(name) for name in re.findall(r"\w+", text)]
    return " ".join([*text.split(), *(one for value in named for one in constants_in(value))])


def has_a_condition(code: CodeType) -> bool:
    return any("_IF_" in step.opname for step in dis.get_instructions(code))


def is_deliberate(error: Exception, frames: list[FrameType], own: list[FrameType]) -> bool:
    """An `assert`, a `torch._check` or a `raise` under a condition, and no slip of the code."""
    if isinstance(error, NotImplementedError):
        return False
    if not own:  # a kernel in C++, unless a meta kernel of PyTorch's has raised
        in_python = any(frame.f_code.co_filename.startswith(KERNELS) for frame in frames)
        return type(error) is RuntimeError and not in_python and "ASSERT" not in str(error)
    below = frames[frames.index(own[-1]) + 1 :]
    if below:
        return all(frame.f_code.co_name.startswith("_check") for frame in below)
    has_raised = own[-1].f_code.co_code[own[-1].f_lasti] == dis.opmap["RAISE_VARARGS"]
    return has_raised and any(has_a_condition(frame.f_code) for frame in own)


def about_the_check(error: Exception) -> Reply:
    walked = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in walked if is_authors(frame.f_code)]
    statements = [
        f"{statement_at(frame, line)} ./{os.path.basename(frame.f_code.co_filename)}:{line}"
        for frame, line in own[:-3:-1]
    ]
    return {
        "check": " ".join(statements)[-LONGEST_CHECK:].encode(errors="replace").decode(),
        "deliberate": is_deliberate(error, [one[0] for one in walked], [one[0] for one in own]),
    }


def is_in_a_fake_kernel(error: Exception) -> bool:
    """In the author's code, below the fake dispatch. A composite kernel runs above it."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    first = next((at for at, code in enumerate(codes) if is_authors(code)), 0)
    return any(code.co_filename == TORCH + "_library/utils.py" for code in codes[:first])


def constants_met_by(*runs: Callable[[], None]) -> str:
    """The numbers, words and dtypes of the author's functions that these enter."""
    met: dict[CodeType, list[Any]] = {}

    def on_event(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if event == "call" and code not in met and is_authors(code):
            met[code] = [*code.co_consts, *map(frame.f_globals.get, code.co_names)]

    sys.setprofile(on_event)
    try:
        for run in runs:
            run()
    finally:
        sys.setprofile(None)
    return " ".join(one for values in met.values() for x in values for one in constants_in(x))
