"""Sorts PyTorch's exceptions into the statuses of an outcome."""

from __future__ import annotations

import enum
import functools
import os
import re
import traceback
from typing import Any

Reply = dict[str, Any]
LONGEST_MESSAGE = 400

OUT_OF_MEMORY = re.compile(
    r"^(OutOf)?MemoryError|can't allocate memory|std::bad_alloc|virtual memory exhausted"
)
#: What follows these is advice and stack frames.
AFTER_THE_GIST = re.compile(
    r"\n\n|\nException raised from| This could be because| You may have run"
    r"|\nSearch for `cuda|\nCUDA kernel errors might"
)
# The first pattern that is found in "ExceptionType: message" decides.
STATUSES = [
    (status, re.compile("|".join(patterns)))
    for status, patterns in (
        (
            "declined",
            (
                r"^(DataDependentOutput|DynamicOutputShape)Exception",
                r"^GuardOnDataDependentSymNode",
                r"Cannot copy out of meta tensor",
                r"data-independent implementation does not exist",
                r"cannot be called on meta tensors",
                r"data-dependent",
            ),
        ),
        (
            "missing",
            (
                r"^UnsupportedOperatorException",
                r"no (fake|abstract) impl",
                r"Could not run '.*' with arguments from the '\w+' backend",
                r"Cannot access data pointer|data is not allocated yet",
                r"unsupported device type ?meta",
            ),
        ),
        ("unimplemented", (r"not implemented for '\w+'",)),
    )
]


class Gap(str, enum.Enum):
    """Why a call has no verdict: those of core/endings.h that a worker can tell."""

    UNSUPPORTED = "unsupported"
    NEEDS_DATA = "needs-data"
    OUT_OF_MEMORY = "out-of-memory"
    UNDESCRIBABLE = "undescribable"
    NO_BACKWARD = "no-backward"
    FELL_BACK = "fell-back"
    WORKER_ERROR = "worker-error"


def failure(error: BaseException, text: str = "") -> Reply:
    text = f"{type(error).__name__}: {text or str(error) or failing_line(error)}"
    status, message = sort_error(text)
    if OUT_OF_MEMORY.search(text):
        return declined(Gap.OUT_OF_MEMORY, message)
    if status == "declined":
        return declined(Gap.NEEDS_DATA, message)
    return {"status": status, "message": message}


def pytorch_failure(op: Any, error: Exception) -> Reply:
    """PyTorch's own kernels raise NotImplementedError for much, and never to decline a call."""
    return failure(error)


def own_failure(error: Exception, gap: Gap = Gap.WORKER_ERROR) -> Reply:
    """For an exception outside the operator, which is no verdict on the call."""
    outcome = failure(error)
    if outcome.get("gap") == Gap.OUT_OF_MEMORY:
        return outcome
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return declined(gap, f"{outcome['message']} ({frame.filename}:{frame.lineno})")


def first_line_of(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def failing_line(error: BaseException) -> str:
    """A bare `assert` says nothing, but its source tells what it wants."""
    for frame in traceback.extract_tb(error.__traceback__)[-1:]:
        if frame.line and isinstance(error, AssertionError):
            return f"{frame.line} (./{os.path.basename(frame.filename)}:{frame.lineno})"
    return ""


@functools.lru_cache(maxsize=256)
def sort_error(text: str) -> tuple[str, str]:
    status = next((status for status, pattern in STATUSES if pattern.search(text)), "rejected")
    gist = AFTER_THE_GIST.split(text)
    message = " ".join(gist[0].split())[:LONGEST_MESSAGE]
    return status, message.encode(errors="replace").decode()


def declined(gap: Gap, reason: str) -> Reply:
    return {"status": "declined", "gap": gap, "message": reason}
