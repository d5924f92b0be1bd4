"""Runs parts of a run on a Dask cluster, and prints their journals. `--scheduler` starts it.

It is run as `python -c`, so Dask sends its functions whole, and workers need not have this package.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from typing import Any

Order = dict[str, Any]
#: Each batch imports PyTorch anew, and is what a lost worker costs.
OVERLOADS_IN_A_BATCH = 50
LEAST_BATCHES_FOR_A_THREAD = 2
CONNECT_SECONDS = 15
WAIT_FOR_A_WORKER_SECONDS = 600
#: How long after the end of --time a batch may still come back: a share of it, and seconds more.
LATE_SHARE, LATE_SECONDS = 0.1, 3


def command_for(order: Order, overloads: list[str]) -> list[str]:
    """Paths that a worker shares with the client are used, and else what the worker has."""
    program = order["program"] if os.path.exists(order["program"]) else shutil.which("conform")
    if not program:
        raise RuntimeError(f"a worker has neither {order['program']} nor conform on its PATH")
    python = order["python"] if os.path.exists(order["python"]) else sys.executable
    time_left = [f"--time={max(order['end'] - time.time(), 0.001):.3f}"] if order["end"] else []
    return [program, *order["words"], f"--python={python}", *time_left, "--op", *overloads]


def run_batch(order: Order, overloads: list[str]) -> bytes:
    from distributed import get_worker

    worker: Any = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with subprocess.Popen(
        command_for(order, overloads),
        cwd=order["folder"] if os.path.isdir(order["folder"]) else None,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as part:
        while True:
            try:
                journal, errors = part.communicate(timeout=0.25)
                break
            except subprocess.TimeoutExpired:
                if task.state == "cancelled":  # Dask cannot stop a thread when its client is gone
                    part.kill()
    if part.returncode != 0:
        last_words = errors.decode(errors="replace").strip()[-600:]
        raise RuntimeError(f"conform ended with status {part.returncode} on a worker: {last_words}")
    return journal


def give_up_after(seconds: float, reason: str) -> None:
    """Ends this process, whichever call of Dask it waits in. Dask then cancels its batches."""

    def give_up() -> None:
        print(f"conform: {reason}", file=sys.stderr, flush=True)
        os._exit(2)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()


def run(order: Order, overloads: list[str]) -> int:
    seconds = order["seconds"]
    order |= {"python": sys.executable, "folder": os.getcwd()}
    order["end"] = None if seconds is None else time.time() + seconds
    if seconds is not None:
        give_up_after(
            max(seconds, 0) * (1 + LATE_SHARE) + LATE_SECONDS,
            f"--time is over, and the cluster at {order['scheduler']} has not done its work",
        )

    from distributed import Client

    failed = False
    with Client(order["scheduler"], timeout=CONNECT_SECONDS) as client:
        if not client.nthreads():
            print("conform: waiting for the cluster's first worker", file=sys.stderr)
            client.wait_for_workers(1, timeout=WAIT_FOR_A_WORKER_SECONDS)
        count = sum(client.nthreads().values())
        if seconds is None:  # else every batch runs from now to the end
            count = max(count * LEAST_BATCHES_FOR_A_THREAD, len(overloads) // OVERLOADS_IN_A_BATCH)
        batches = [overloads[i::count] for i in range(min(count, len(overloads)))]
        futures = {client.submit(run_batch, order, one, pure=False, retries=1) for one in batches}
        while futures:
            client.wait_for_workers(1, timeout=WAIT_FOR_A_WORKER_SECONDS)
            time.sleep(0.2)
            for future in [one for one in futures if one.done()]:
                futures.remove(future)
                try:
                    sys.stdout.buffer.write(future.result())
                    sys.stdout.flush()
                except Exception as error:
                    print(f"conform: a batch is lost: {error}", file=sys.stderr)
                    failed = True
    return 2 if failed else 0


def main() -> int:
    sys.path = [entry for entry in sys.path if entry]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    order = json.loads(sys.argv[1])
    try:
        return run(order, sys.argv[2:])
    except ModuleNotFoundError:
        problem = f"--scheduler needs Dask: {sys.executable} -m pip install distributed"
    except (OSError, ValueError) as error:
        problem = f"cannot use the cluster at {order['scheduler']}: {error}"
    print(f"conform: {problem}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
