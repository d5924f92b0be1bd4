"""Given to --import: logs each list of requests that the worker survives to $CONFORM_TAP."""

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
    pairs = zip(requests, replies, strict=True)
    logged = [request | {"returned": reply["status"] == "returned"} for request, reply in pairs]
    os.write(LOG, f"{json.dumps(logged)}\n".encode())
    return replies


SIDES.answer = answer_and_log
