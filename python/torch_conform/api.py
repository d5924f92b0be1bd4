"""Checks of operators."""

from __future__ import annotations

import contextlib
import dataclasses
import fcntl
import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import torch

from .cases import operator_name
from .examples import Operator, case_for, defining_modules, overloads_of, pattern_of
from .host import run_program
from .program import find_program
from .results import ConformError, Result, read_result
from .settings import settings
from .worker.preconditions import PRECONDITIONS
from .worker.preconditions import precondition as state_precondition

#: In seconds, or as the flags take it: "90s", "10m".
Duration = float | str
Severity = Literal["high", "medium", "low"]
SEVERITIES = ("low", "medium", "high")
PathLike = str | os.PathLike[str]
#: How many default pairs a custom operator has.
CUSTOM_PAIRS = 3


def folder_of_failures(pattern: str) -> Path | None:
    overloads = overloads_of(pattern)
    name = overloads[0]._schema.name if overloads else pattern
    return settings.failures and settings.failures / re.sub(r"\W+", ".", name).strip(".")


def save_failures(result: Result, folder: Path, fail_on: Severity) -> None:
    for finding in result.findings:
        if not finding.known and SEVERITIES.index(finding.severity) >= SEVERITIES.index(fail_on):
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{finding.id}.{os.getpid()}.conform-draft"
            draft.write_text(json.dumps(finding.case) + "\n")
            draft.replace(folder / f"{finding.id}.json")


def accept_findings(results: Path, known: Path) -> None:
    known.parent.mkdir(parents=True, exist_ok=True)
    # Tests may run side by side, and the file itself is replaced.
    folder = os.open(known.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        words = ["accept", str(results), f"--known={known}", "--reason=Accepted with pytest."]
        done = subprocess.run([find_program(), *words], capture_output=True, text=True)
    finally:
        os.close(folder)
    if done.returncode != 0:
        raise ConformError(done.stderr.strip())


@contextlib.contextmanager
def stated(pattern: str, condition: Callable[..., object] | None) -> Iterator[None]:
    overloads = overloads_of(pattern) if condition else []
    if condition and not overloads:
        raise ValueError(f"a precondition needs one operator, and there is no {pattern!r}")
    for overload in overloads:
        state_precondition(overload)(condition)  # type: ignore[type-var]
    try:
        yield
    finally:
        for overload in overloads:
            PRECONDITIONS[operator_name(overload)].pop()


def duration(time: Duration | None) -> str | None:
    return time if time is None or isinstance(time, str) else f"{time:f}s"


def check(
    op: Operator,
    examples: Iterable[object] | None = None,
    cases: int | None = None,
    seed: int | None = None,
    *,
    subjects: Sequence[str] | str = (),
    reference: str | None = None,
    dtypes: Sequence[torch.dtype | str] = (),
    known: PathLike | None = None,
    fail_on: Severity = "medium",
    out: PathLike | None = None,
    time: Duration | None = None,
    call_timeout: Duration | None = None,
    baseline: PathLike | None = None,
    precondition: Callable[..., object] | None = None,
) -> Result:
    """Generates calls of an operator, compares its kernels on them, and shrinks each mismatch.

    `examples` are calls to start from and vary: each a tuple of arguments, a dict of keyword
    arguments or an `Example`. `precondition` says which calls are valid. The other parameters are
    the flags of the same names. The results folder is kept only if `out` is given. Raises
    ConformError if nothing could be compared.
    """
    pattern = pattern_of(op)
    if isinstance(examples, torch.Tensor):
        raise TypeError("`examples` is a list of calls, such as [(x,)], and not a tensor")
    failures = folder_of_failures(pattern)
    accepting = settings.accept and Path(known if known not in (None, "none") else settings.accept)
    known = known or (accepting if accepting and accepting.exists() else settings.known)
    with tempfile.TemporaryDirectory(prefix="conform-") as scratch, stated(pattern, precondition):
        corpus = [failures] if failures and any(failures.glob("*.json")) else []
        for number, example in enumerate(examples or ()):
            corpus.append(Path(scratch, f"example-{number}.json"))
            corpus[-1].write_text(json.dumps(case_for(pattern, example)))
        folder = Path(out or Path(scratch, "out"))
        flags: dict[str, Sequence[object]] = {
            "op": [pattern],
            "cases": [cases if settings.cases is None else settings.cases],
            "seed": [seed if settings.seed is None else settings.seed],
            "subject": [subjects] if isinstance(subjects, str) else subjects,
            "reference": [reference],
            "dtype": dtypes,
            "known": [known],
            "fail-on": [fail_on],
            "time": [duration(time)],
            "call-timeout": [duration(call_timeout)],
            "baseline": [baseline],
            "import": defining_modules(pattern, by_name=baseline is not None),
            "corpus": corpus,
            "out": [folder],
        }
        may_compile = "torch-aot" in subjects if subjects else not pattern.startswith("aten")
        if may_compile and not subjects and 1 < len(os.sched_getaffinity(0)) < CUSTOM_PAIRS:
            flags["jobs"] = [CUSTOM_PAIRS]  # else the slowest would start last, and run alone
        result = run_check(flags, folder, keeps_folder=out is not None, may_compile=may_compile)
        if accepting and not result.passed:
            accept_findings(folder, accepting)
            return dataclasses.replace(result, passed=True)
    settings.stale += [note for note in result.notes if note.startswith("No finding matches")]
    if failures:
        save_failures(result, failures, fail_on)
    return result


def run_check(
    flags: Mapping[str, Sequence[object]],
    folder: Path,
    keeps_folder: bool = False,
    command: Sequence[str] = (),
    may_compile: bool = False,
) -> Result:
    words = [f"--{flag}={one}" for flag in flags for one in flags[flag] if one is not None]
    done = run_program([*command, *words], may_compile)
    if done.returncode not in (0, 1):
        raise ConformError(done.stderr.strip() or f"conform ended with status {done.returncode}")
    gone = re.compile(r"^(  replay: |  repro: |Report: ).*\n", re.MULTILINE)
    report = done.stdout if keeps_folder else gone.sub("", done.stdout)
    return read_result(folder, done.returncode == 0, report)


def require_checked(result: Result) -> None:
    """Warns of what was not checked, and raises ConformError if that is all of it."""
    checked = {entry["op"] for entry in result.ops if entry["status"] == "checked"}
    reasons = {one["op"]: one["reason"] for one in result.ops if one["op"] not in checked}
    unchecked = [f"{name} was not checked: {reason}" for name, reason in reasons.items()]
    if not checked:
        raise ConformError("\n".join(unchecked))
    unchecked += [
        f"{one['op']} has no verdict on most cases with {one['subject']}: {one['no_verdict']}"
        for one in result.ops
        if one.get("mostly_without_verdict")
    ]
    for line in unchecked:
        warnings.warn(line, stacklevel=3)


def assert_conforms(
    op: Operator,
    examples: Iterable[object] | None = None,
    cases: int | None = None,
    seed: int | None = None,
    **options: Any,
) -> Result:
    """As `check`, and raises an AssertionError that shows the minimal call of each new finding."""
    __tracebackhide__ = True
    result = check(op, examples, cases, seed, **options)
    if not result.passed:
        raise AssertionError(f"{pattern_of(op)} does not conform\n\n{result.report}")
    require_checked(result)
    return result
