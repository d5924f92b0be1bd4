"""Given to --import: writes every request that the worker survives to the file $CONFORM_TAP."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

LOG = os.open(os.environ["CONFORM_TAP"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
SIDES: Any = sys.modules["_conform_worker.sides"]
ANSWER = SIDES.answer


def answer_and_log(requests: list[Any], now_at: Any) -> list[Any]:
    replies = list(ANSWER(requests, now_at))
    os.write(LOG, "".join(json.dumps(request) + "\n" for request in requests).encode())
    return replies


SIDES.answer = answer_and_log
