"""Once imported, logs each branch of torch/_inductor that is first taken, and each program run."""

from __future__ import annotations

import os
import sys
from types import CodeType
from typing import Any

MONITORING: Any = getattr(sys, "monitoring")  # noqa: B009  Python 3.12 and later
LOG = os.open(os.environ["BRANCH_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
taken: dict[tuple[CodeType, int], set[int]] = {}


def log(line: str) -> None:
    os.write(LOG, f"{line}\n".encode())  # at once, since children are killed


def on_branch(code: CodeType, source: int, destination: int) -> object:
    _, is_inductors, file = code.co_filename.partition("torch/_inductor/")
    if not is_inductors:
        return MONITORING.DISABLE
    ways = taken.setdefault((code, source), set())
    if destination not in ways:
        ways.add(destination)
        log(f"branch {file} {code.co_firstlineno} {source} {destination}")
    return MONITORING.DISABLE if len(ways) == 2 else None


def log_programs(sides: Any) -> None:
    """Those that conform's worker has compiled and run in its search, less their values."""
    call_together = sides.call_together

    def logging(attempts: list[Any]) -> None:
        call_together(attempts)
        for one in attempts:
            source = one.request.get("program", "= torch.ops")
            inputs = [getattr(x, "shape", x) for x in one.arguments.args]
            if not isinstance(one.returned, Exception):
                log(f"calls {source.count('= torch.ops')} {hash((source, str(inputs)))}")

    sides.call_together = logging


MONITORING.use_tool_id(MONITORING.DEBUGGER_ID, "branches")
MONITORING.register_callback(MONITORING.DEBUGGER_ID, MONITORING.events.BRANCH, on_branch)
MONITORING.set_events(MONITORING.DEBUGGER_ID, MONITORING.events.BRANCH)
if "_conform_worker.sides" in sys.modules:
    log_programs(sys.modules["_conform_worker.sides"])
