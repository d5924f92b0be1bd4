"""Given to --import: writes every request that the worker survives to the file $CONFORM_TAP."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

LOG = os.open(os.environ["CONFORM_TAP"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
SIDES = sys.modules["_conform_worker.sides"].SIDES


def tapped(run: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def run_and_log(operator: Any, request: Any) -> Any:
        outcome = run(operator, request)
        os.write(LOG, json.dumps(request).encode() + b"\n")
        return outcome

    return run_and_log


SIDES.update({name: tapped(run) for name, run in SIDES.items()})
