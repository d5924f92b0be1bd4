"""Checks of operators."""

from __future__ import annotations

import json
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import torch

from .examples import Example, Operator, case_for, defining_file, overloads_of, pattern_of
from .host import run_program
from .results import ConformError, Result, read_result
from .settings import settings

Severity = Literal["high", "medium", "low"]
SEVERITIES = ("low", "medium", "high")
PathLike = str | os.PathLike[str]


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
) -> Result:
    """Generates calls of an operator, compares its kernels on them, and shrinks each mismatch.

    `examples` are calls to start from and vary: each a tuple of arguments, a dict of keyword
    arguments or an `Example`. The other parameters are the flags of the same names. The results
    folder is kept only if `out` is given. Raises ConformError if nothing could be compared.
    """
    pattern = pattern_of(op)
    if isinstance(examples, torch.Tensor):
        raise TypeError("`examples` is a list of calls, such as [(x,)], and not a tensor")
    failures = folder_of_failures(pattern)
    with tempfile.TemporaryDirectory(prefix="conform-") as scratch:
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
            "import": [defining_file(pattern)],
            "corpus": corpus,
            "out": [folder],
        }
        done = run_program(
            [
                f"--{flag}={one}"
                for flag, values in flags.items()
                for one in values
                if one is not None
            ]
        )
        if done.returncode not in (0, 1):
            raise ConformError(
                done.stderr.strip() or f"conform ended with status {done.returncode}"
            )
        gone = re.compile(r"^(  replay: |  repro: |Report: ).*\n", re.MULTILINE)
        result = read_result(
            folder, done.returncode == 0, done.stdout if out else gone.sub("", done.stdout)
        )
    if failures:
        save_failures(result, failures, fail_on)
    return result


def assert_conforms(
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
) -> Result:
    """As `check`, and raises an AssertionError that shows the minimal call of each new finding."""
    __tracebackhide__ = True
    result = check(
        op,
        examples,
        cases,
        seed,
        subjects=subjects,
        reference=reference,
        dtypes=dtypes,
        known=known,
        fail_on=fail_on,
        out=out,
    )
    if not result.passed:
        raise AssertionError(f"{pattern_of(op)} does not conform\n\n{result.report}")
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
        warnings.warn(line, stacklevel=2)
    return result


def opcheck(
    op: Operator,
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any] | None = None,
    *,
    raise_exception: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """`torch.library.opcheck`, and then `assert_conforms` with the same call as its example."""
    __tracebackhide__ = True
    original: Any = torch.library.opcheck
    results: dict[str, Any] = original(op, args, kwargs, raise_exception=raise_exception, **options)
    try:
        assert_conforms(op, [Example(args, kwargs or {})])
    except (AssertionError, ConformError, ValueError) as error:
        if raise_exception:
            raise
        return results | {"test_conform": error}
    return results | {"test_conform": "SUCCESS"}
