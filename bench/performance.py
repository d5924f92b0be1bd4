"""Cases a second beside a bare loop and Hypothesis; jobs; start-up; and growth with the load."""

from __future__ import annotations

import json
import logging
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import torch
from _bare_loop import requests_of, seconds_for
from _conform import PROGRAM, conform, op_flags
from _hypothesis_test import CALLS, cases_a_second

FAKE = ("--subject", "torch-fake")
FAKE_CASES = 4000
BUILT_IN_CASES = 60_000
ROUNDS = 5
ALL = op_flags(list(CALLS))
MANY_OPERATORS = """
import torch
LIBRARY = torch.library.Library("many", "DEF")
for number in range(100):
    LIBRARY.define(f"op{number:02}(Tensor x) -> Tensor")
    LIBRARY.impl(f"op{number:02}", torch.clone, "CPU")
    torch.library.register_fake(f"many::op{number:02}", lambda x: x.new_empty(7), lib=LIBRARY)
"""


def steady_rates(
    flags: tuple[object, ...], cases: int, jobs: int = 1
) -> tuple[dict[str, float], float]:
    """Compared cases a second for each overload, and for all. The start of PyTorch is left out."""
    with tempfile.TemporaryDirectory() as out:
        summary = conform(*flags, "--cases", cases, "--jobs", jobs, out=Path(out))
        lines = map(json.loads, Path(out, "run.jsonl").read_text().splitlines()[1:])
    cells = {line["task"]["op"]: line["task"]["reach"].get("cells") for line in lines}
    starts = {op: min(cell[3] for cell in of_op) for op, of_op in cells.items() if of_op}
    moments = sorted([*starts.values(), summary["seconds"]])
    compared = {op["op"]: op["compared"] for op in summary["ops"]}
    each = {
        op: compared[op] / max(moments[moments.index(at) + 1] - at, 1e-3)
        for op, at in starts.items()
    }
    return each, sum(compared.values()) / (moments[-1] - moments[0])


def compare_rates() -> None:
    """Each figure is the best of its rounds, since a shared machine's speed drifts."""
    flags = (*ALL, *FAKE, "--cases", FAKE_CASES, "--jobs", 1)
    requests = requests_of(*flags)
    compared = {op["op"]: op["compared"] for op in conform(*flags)["ops"]}
    rounds: dict[str, list[tuple[float, ...]]] = {name: [] for name in CALLS}
    for _ in range(ROUNDS):
        fake, _ = steady_rates((*ALL, *FAKE), FAKE_CASES)
        built_in, _ = steady_rates((*ALL, "--no-torch"), BUILT_IN_CASES)
        for name, figures in rounds.items():
            op = f"aten::{name}"
            bare = compared[op] / seconds_for(requests, op)
            figures.append((bare, cases_a_second(name, 500), fake[op], built_in[op]))
    print("cases a second: bare loop, Hypothesis, torch-fake/torch-cpu, built-in pair")
    for name, figures in rounds.items():
        bare, hypothesis, ours, own = map(max, zip(*figures, strict=True))
        print(
            f"  {name}: {bare:.0f}, {hypothesis:.0f}, {ours:.0f} ({ours / bare:.0%} of the loop, "
            f"{ours / hypothesis:.1f} times Hypothesis), {own:.0f} ({own / hypothesis:.0f} times)"
        )


def compare_jobs() -> None:
    # Each overload is one job's, so five would leave a job idle: these are all their overloads.
    forms = op_flags([name.partition(".")[0] for name in CALLS])
    for name, flags, cases in (
        ("torch-fake", FAKE, 600),
        ("built-in", ("--no-torch", "--op", "core"), 3000),
    ):
        rounds = [
            [steady_rates((*forms, *flags), cases, jobs)[1] for jobs in (1, 2)] for _ in range(3)
        ]
        one, two = map(max, zip(*rounds, strict=True))
        print(f"{name}: two jobs give {two / one:.2f} times one")


def time_and_memory(*arguments: object) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        command = [str(word) for word in (PROGRAM, *arguments, "--out", out)]
        # wait4 would give the peak of this process, from which the child is forked.
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            peak = 0
            while run.poll() is None:
                words = Path(f"/proc/{run.pid}/status").read_text().partition("VmHWM:")[2].split()
                peak = int(words[0]) if words else peak
                time.sleep(0.001)
        assert run.returncode < 2, command
        return time.perf_counter() - start, peak // 1024


def show_growth(what: str, small: tuple[float, int], large: tuple[float, int]) -> None:
    print(
        f"ten times the {what}: {large[0] / small[0]:.1f} times the time; "
        f"{small[1]} and {large[1]} MiB"
    )


def compare_loads() -> None:
    first = statistics.median(
        time_and_memory("--op", "add.Tensor", "--no-torch", "--cases", 1)[0] for _ in range(11)
    )
    print(f"--no-torch: a whole run of one case takes {first * 1000:.0f} ms")
    show_growth(
        "cases", *(time_and_memory(*ALL, "--no-torch", "--cases", n) for n in (20_000, 200_000))
    )
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(20000):
            folder = Path(scratch, "corpus", str(number % 10))
            folder.mkdir(parents=True, exist_ok=True)
            tensor = {"dtype": "float32", "sizes": [number % 7, 3], "seed": number}
            case = {
                "format": 1,
                "op": "aten::add.Tensor",
                "args": {"self": tensor, "other": tensor},
            }
            (folder / f"{number}.json").write_text(json.dumps(case))
        folders = (Path(scratch, "corpus", "0"), Path(scratch, "corpus"))
        show_growth(
            "corpus files", *(time_and_memory("replay", one, "--no-torch") for one in folders)
        )
        Path(scratch, "many.py").write_text(MANY_OPERATORS)
        flags = ("--import", Path(scratch, "many.py"), *FAKE)
        few, many = (
            steady_rates((*flags, "--op", f"many::op{one}"), 20)[1] for one in ("0?", "??")
        )
        print(f"ten times the findings: {10 * few / many:.1f} times the time")


def main() -> None:
    torch.set_num_threads(1)
    # As in conform's worker, so that the baselines pay for no output either.
    warnings.simplefilter("ignore")
    logging.disable()
    compare_rates()
    compare_jobs()
    compare_loads()


if __name__ == "__main__":
    main()
