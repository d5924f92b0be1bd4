"""Tells whether a kernel's values come of more than its arguments."""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from .errors import Reply
from .sides import Attempt

MARGIN_BYTES = 1 << 16
#: As floats: zero, near one, and beyond either end of a table that a kernel may search.
FILLS = (0x00, 0x3F, 0x7B, 0xFB)


def reply_with_margins(attempt: Attempt, byte: int) -> Reply | None:
    for tensor in attempt.arguments.tensors.values():
        storage = tensor.untyped_storage()
        end = storage.nbytes()
        storage.resize_(end + MARGIN_BYTES)
        ctypes.memset(storage.data_ptr() + end, byte, MARGIN_BYTES)
    attempt.call()
    attempt.describe()
    return attempt.reply


def is_unsteady(new_attempt: Callable[[], Attempt]) -> bool:
    """It may draw random numbers, or read beyond an input that is too short."""
    first, *others = (reply_with_margins(new_attempt(), byte) for byte in FILLS)
    return any(other != first for other in others)
