"""Sorts PyTorch's exceptions into the statuses of an outcome."""

from __future__ import annotations

import functools
import re

from .arguments import Spec

LONGEST_MESSAGE = 400

# The first pattern that is found in "ExceptionType: message" decides.
STATUSES = [
    (status, re.compile("|".join(patterns)))
    for status, patterns in (
        (
            "declined",
            (
                r"^(DataDependentOutput|DynamicOutputShape)Exception",
                r"^(GuardOnDataDependentSymNode|MemoryError|OutOfMemoryError)",
                r"Cannot copy out of meta tensor",
                r"data-independent implementation does not exist",
                r"cannot be called on meta tensors",
                r"data-dependent",
                r"can't allocate memory|std::bad_alloc",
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


def failure(error: BaseException) -> Spec:
    status, message = sort_error(f"{type(error).__name__}: {error}")
    return {"status": status, "message": message}


@functools.lru_cache(maxsize=256)
def sort_error(text: str) -> tuple[str, str]:
    status = next((status for status, pattern in STATUSES if pattern.search(text)), "rejected")
    # What follows these is advice and stack frames.
    gist = re.split(r"\n\n|\nException raised from| This could be because| You may have run", text)
    message = " ".join(gist[0].split())[:LONGEST_MESSAGE]
    return status, message.encode(errors="replace").decode()


def declined(reason: str) -> Spec:
    return {"status": "declined", "message": reason}
