"""Fuzzes a graph pass with generated programs (docs/passes.md)."""

from __future__ import annotations

import contextlib
import dataclasses
import fnmatch
import functools
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch._ops import OpOverload

from ..api import Duration, PathLike, duration, run_check
from ..cases import operator_name
from ..examples import Operator, overloads_of, pattern_of
from ..results import ConformError, Finding, Result, read_result
from ..settings import settings
from ..worker.catalog import find_operator
from ..worker.kernels import TORCH, is_users
from ..worker.subject import SUBJECTS, Mode, subject
from .named_operators import named_operators
from .pass_subject import Transform, Trial, runner_of, sort_error, trace_once

SUBJECT = "graph-pass"
#: For a pass that names none, or changes no program of those that it names.
USUAL_OPERATORS = (
    "add.Tensor mul.Tensor sub.Tensor div.Tensor relu.default mm.default addmm.default "
    "view.default permute.default slice.Tensor expand.default cat.default clone.default "
    "_to_copy.default sum.dim_IntList where.self"
).split()
#: Of the programs that are left, for each round. The next goes to the operators that the pass has
#: acted on, and a finding ends the search.
SHARES = (0.15, 0.25, 0.4, 1.0)
#: After so many rounds without a change, one goes to the usual operators.
ROUNDS_OF_PATIENCE = 2
#: Fewer changed programs do not tell which operators the pass looks for.
TELLING_CHANGES = 5
OWN_CODE = str(Path(__file__).parents[1])
PYTORCHS_PASSES = (TORCH + "_inductor/fx_passes", TORCH + "fx/passes", TORCH + "_export/passes")


@dataclass(frozen=True)
class PassResult:
    #: The pass has changed some programs, and no finding that is new and serious came of it.
    passed: bool
    #: The `repro` of each is a short script, with the graph before and after.
    findings: list[Finding]
    programs: int
    changed: int
    #: How many changed programs were built around each operator.
    changed_by_op: dict[str, int] = field(repr=False)
    #: What says nothing against the pass: faults of eager PyTorch, and findings of low severity.
    set_aside: list[Finding] = field(repr=False)

    def __str__(self) -> str:
        text = f"the pass changed {self.changed} of {self.programs} programs"
        if self.set_aside:
            text += f" ({len(self.set_aside)} findings that are not its fault are in `set_aside`)"
        if not self.changed and not self.findings:
            return f"{text}, so nothing was checked: name the operators that it looks for in `ops`"
        shown = [
            f"{one.kind}: {one.message}\n\n{one.repro}" for one in self.findings if not one.known
        ]
        return "\n\n".join([text, *shown])


def overloads_named(op: Operator) -> list[OpOverload]:
    pattern = pattern_of(op)
    every = torch._C._dispatch_get_all_op_names()
    if pattern == "core":
        return [
            one
            for one in map(find_operator, fnmatch.filter(every, "aten::*"))
            if torch.Tag.core in one.tags
        ]
    found = overloads_of(pattern) or list(map(find_operator, fnmatch.filter(every, pattern)))
    if not found:
        raise ValueError(f"no operator matches {pattern!r}")
    return found


def names_of(overloads: Sequence[OpOverload]) -> list[str]:
    """Of those that a traced graph can hold."""
    every = set(torch._C._dispatch_get_all_op_names())
    kept = [one for one in overloads if one.name() in every]
    plain = [one for one in kept if not any(x.is_out for x in one._schema.arguments)]
    return sorted(set(map(operator_name, plain or kept)))


@contextlib.contextmanager
def as_subject(transform: Transform, functionalize: bool) -> Iterator[None]:
    trace_once()
    subject(
        SUBJECT,
        keeps_layouts=False,
        only_rewrites=True,
        modes=[Mode("static"), Mode("symbolic", period=2)],
        sort_error=sort_error,
        follows=lambda file: (
            file.startswith(PYTORCHS_PASSES) or (is_users(file) and not file.startswith(OWN_CODE))
        ),
    )(runner_of(transform, functionalize))
    try:
        yield
    finally:
        del SUBJECTS[SUBJECT]


def import_of(transform: Any) -> str:
    if isinstance(transform, functools.partial) and not transform.args:
        inner, options = import_of(transform.func), transform.keywords
        if inner.startswith("from") and all(type(x) in (bool, int, str) for x in options.values()):
            line = f"transform = functools.partial(transform, **{options})"
            return f"import functools\n{inner}\n\n{line}"
    module, name = getattr(transform, "__module__", ""), getattr(transform, "__name__", "")
    if module != "__main__" and getattr(sys.modules.get(module), name, None) is transform:
        return f"from {module} import {name} as transform"
    return "# Define `transform` here, as the pass."


def as_comment(module: torch.fx.GraphModule) -> str:
    text = module.print_readable(print_output=False, include_stride=True)
    lines = [line.partition(";  ")[0][3:] for line in text.splitlines()[1:]]
    return "".join(f"#{line}\n" for line in lines if line.strip()[:1] not in ("", "#"))


def with_repro(finding: Finding, entry: dict[str, Any], trial: Trial) -> Finding:
    names: dict[str, Any] = {"torch": torch}
    exec(entry["source"], names)
    graphs: list[str] = []
    shown = dataclasses.replace(trial, observe=lambda module: graphs.append(as_comment(module)))
    if finding.kind == "crash":
        # A pass that has killed a worker must not get the chance with the user's process.
        shown.transform = lambda module: None
    with contextlib.suppress(Exception):
        shown.run(names["program"], list(names["inputs"]()))
    last = graphs[:1] if finding.kind == "crash" else graphs[(len(graphs) - 1) // 2 * 2 :]
    titles = ("# Before the pass:\n", "# After it:\n")
    comments = "".join(title + graph for title, graph in zip(titles, last, strict=False))
    source = entry["source"].replace("import torch\n", "").strip()
    options = ", functionalize=True" * trial.functionalize
    repro = (
        f"import torch\nfrom torch_conform.graph.pass_subject import assert_pass_keeps\n"
        f"{import_of(trial.transform)}\n\n{source}\n\n"
        f"{comments}assert_pass_keeps(transform, program, inputs, {entry['mode']!r}{options})\n"
    )
    return dataclasses.replace(finding, repro=repro)


def run_round(flags: dict[str, Sequence[object]], folder: Path) -> Result:
    try:
        return run_check(flags | {"out": [folder]}, folder, command=["--branches"])
    except ConformError as error:
        if "no case was compared" not in str(error):
            raise
        return read_result(folder, False, "")


def save_changed_programs(folder: Path, corpus: Path) -> None:
    """Those that the round has kept as passing, for the next to vary."""
    lines = (folder / "run.jsonl").read_text(encoding="utf-8").splitlines()
    kept = [
        call for line in lines for _, call in json.loads(line).get("task", {}).get("passed", ())
    ]
    for number, call in enumerate(kept):
        if "(program)" in call:
            (corpus / f"{folder.name}-{number}.json").write_text(json.dumps(call["(program)"]))


def most_promising(named: list[str], changed: Counter[str]) -> list[str]:
    most = max(changed.values(), default=0)
    acted_on = {op for op, count in changed.items() if count and 3 * count >= most}
    return sorted(acted_on if most >= TELLING_CHANGES else {*acted_on, *named})


def check_pass(
    transform: Transform,
    ops: Sequence[Operator] | Operator | None = None,
    programs: int = 500,
    seed: int | None = None,
    *,
    calls: int = 4,
    functionalize: bool = False,
    known: PathLike | None = None,
    call_timeout: Duration | None = None,
    out: PathLike | None = None,
) -> PassResult:
    """Runs `transform` on the graphs of generated programs, and compares before and after.

    It takes a GraphModule of ATen calls with `meta["val"]`, and changes it in place or returns
    another. Programs have up to `calls` calls, around `ops` or else the operators that its code
    names. With `functionalize`, graphs write to no tensor but at their end, to inputs.
    """
    if not callable(transform):
        raise TypeError(f"a pass is a function of a GraphModule, not a {type(transform).__name__}")
    if programs < 1:
        raise ValueError("`programs` must be at least 1")
    given = [ops] if isinstance(ops, Operator) else list(ops or ())
    usual = [f"aten::{name}" for name in USUAL_OPERATORS]
    named = [name for op in given for name in names_of(overloads_named(op))]
    names = named = named or names_of(named_operators(transform)) or usual
    first_seed = next(one for one in (settings.seed, seed, 1) if one is not None)
    findings: dict[str, Finding] = {}
    set_aside: dict[str, Finding] = {}
    changed: Counter[str] = Counter()
    made, has_failed = 0, False
    with (
        tempfile.TemporaryDirectory(prefix="conform-") as scratch,
        as_subject(transform, functionalize),
    ):
        corpus = Path(scratch, "changed")
        corpus.mkdir()
        for number, share in enumerate(SHARES):
            if has_failed or made >= programs:
                break
            folder = Path(out or scratch, f"round-{number + 1}")
            flags: dict[str, Sequence[object]] = {
                "op": names,
                "subject": [SUBJECT],
                "calls": [calls],
                "cases": [max(int(share * (programs - made)) // len(names), 1)],
                "seed": [(first_seed + (number << 32)) % 2**64],
                "known": [known or settings.known or "none"],
                "call-timeout": [duration(call_timeout)],
                "corpus": sorted(corpus.iterdir()),
            }
            result = run_round(flags, folder)
            save_changed_programs(folder, corpus)
            entries = json.loads((folder / "summary.json").read_text())["findings"]
            for finding, entry in zip(result.findings, entries, strict=True):
                is_eagers = finding.message.startswith("the reference")
                if finding.severity == "low" or is_eagers:
                    set_aside[finding.id] = finding
                    continue
                has_failed |= not finding.known
                if finding.id not in findings:
                    trial = Trial(transform, entry["mode"] == "symbolic", functionalize)
                    findings[finding.id] = with_repro(finding, entry, trial)
            for one in result.ops:
                made += one["cases"]
                changed[one["op"]] += max(one["compared"], one.get("mismatched", 0))
            if not given and not +changed and number + 1 == ROUNDS_OF_PATIENCE:
                names = sorted({*named, *usual})
            else:
                names = most_promising(named, changed)
    ordered = sorted(findings.values(), key=lambda one: (one.calls, len(one.repro or "")))
    total = sum(changed.values())
    has_passed = total > 0 and not has_failed
    return PassResult(has_passed, ordered, made, total, dict(+changed), list(set_aside.values()))


def assert_pass_conforms(transform: Transform, *args: Any, **options: Any) -> PassResult:
    """As `check_pass`, and raises an AssertionError unless the pass has passed."""
    __tracebackhide__ = True
    result = check_pass(transform, *args, **options)
    if not result.passed:
        raise AssertionError(str(result))
    return result
