"""How many automatic mutants of the meta kernels does a check against the oracle find?"""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import math
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from _conform import ROOT
from _mutations import Mutant, mutants_of, with_switches

BUILD = ROOT / "build"
WORK = BUILD / "mutants"
PROGRAM = WORK / "conform"
LAYERS = ("core", "metaops", "oracle", "reports", "harness", "fuzz", "cli")
MUTATED = ("metaops/kernels", "metaops/rules")
#: The share of --cases, and on how many overloads. Most mutants show in the first stage.
STAGES = ((1 / 300, 8), (1 / 10, None), (1, 4))


def all_mutants() -> list[Mutant]:
    paths = sorted(path for folder in MUTATED for path in (ROOT / folder).glob("*.cpp"))
    return [m for p in paths for m in mutants_of(str(p.relative_to(ROOT)), p.read_text())]


def compile_commands() -> dict[Path, list[str]]:
    """For each object of the program: the compiler with its flags."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = Path(entry["directory"], words[words.index("-o") + 1])
        layer, _, target, *_ = output.relative_to(BUILD).parts
        if layer in LAYERS and target in (f"conform_{layer}.dir", "conform.dir"):
            commands[output] = words[: words.index("-o")]
    return commands


def link_flags() -> list[str]:
    """Those of the ordinary program, with the libraries that are not the project's own."""
    steps = subprocess.check_output(["ninja", "-C", BUILD, "-t", "commands", "conform"], text=True)
    words = shlex.split(steps.splitlines()[-1].split("&&")[1])
    return [word for word in words[1:] if word.startswith(("-", "/")) and word != "-o"]


def build(mutants: list[Mutant], pool: ThreadPoolExecutor) -> None:
    """Links rewritten copies of the mutated folders with the ordinary build's other objects."""
    WORK.mkdir(exist_ok=True)
    commands = compile_commands()
    units = tuple(f"unity_{folder.replace('/', '_')}_" for folder in MUTATED)
    replaced = [output for output in commands if output.name.startswith(units)]
    files = [
        f"{folder}/{path.name}" for folder in MUTATED for path in (ROOT / folder).glob("*.cpp")
    ]
    compiler = [*commands[replaced[0]], "-O0", "-w", "-Wno-narrowing"]
    switch = (ROOT / "bench/mutant_switch.h").read_text()
    header = WORK / "mutant_switch.h"
    header.write_text(switch)
    subprocess.run([*compiler, "-x", "c++-header", header, "-o", f"{header}.gch"], check=True)

    def compiled(file: str) -> Path:
        text = with_switches((ROOT / file).read_text(), [m for m in mutants if m.file == file])
        # The ordinary object stands for the headers, as it changes when they do.
        digest = hashlib.sha256((switch + text).encode() + replaced[0].read_bytes())
        copy = WORK / f"{Path(file).stem}-{digest.hexdigest()[:12]}.cpp"
        output = copy.with_suffix(".o")
        if not output.exists():
            copy.write_text(text)
            subprocess.run([*compiler, "-include", header, "-c", copy, "-o", output], check=True)
        return output

    # The linker keeps the first copy of an inline function, so the optimized ones go first.
    objects = [output for output in commands if output not in replaced]
    objects += pool.map(compiled, files)
    subprocess.run([compiler[0], *objects, *link_flags(), "-o", PROGRAM], check=True)


@dataclass
class Run:
    died: bool
    findings: set[tuple[str, str]]
    reached: frozenset[str]


def check(op: str, cases: int, mutant: Mutant | None = None) -> Run:
    with tempfile.TemporaryDirectory() as out:
        flags = f"--no-torch --fail-on low --known none --jobs 1 --seed 1 --cases {cases}".split()
        done = subprocess.run(
            [PROGRAM, *flags, "--op", op, "--out", out],
            env={"CONFORM_MUTANT": mutant.id, "SECONDS_ALLOWED": str(5 + cases // 500)}
            if mutant
            else {},
            capture_output=True,
            text=True,
        )
        summary = Path(out, "summary.json")
        findings = json.loads(summary.read_text())["findings"]
        lines = done.stderr.splitlines()
        return Run(
            died=done.returncode < 0 or not json.loads(summary.read_text())["complete"],
            findings={(finding["kind"], finding["symptom"]) for finding in findings},
            reached=frozenset(line.split()[1] for line in lines if line.startswith("reached ")),
        )


@functools.cache
def unmutated(op: str, cases: int) -> Run:
    run = check(op, cases)
    if run.died:
        raise SystemExit(f"without any mutant, the check dies on {op}")
    return run


def overloads() -> list[str]:
    listed = json.loads(subprocess.check_output([PROGRAM, "list", "--json", "--no-torch"]))
    return [op["op"] for op in listed["ops"] if {"metaops", "oracle"} <= set(op["implementations"])]


def suspects(mutant: Mutant, baseline: dict[str, Run]) -> list[str]:
    """The overloads that reach the mutant. Those that run the most new code come first."""
    left = {op: run.reached for op, run in baseline.items() if mutant.id in run.reached}
    chosen: list[str] = []
    while left:
        chosen.append(max(left, key=lambda op: len(left[op])))
        covered = left.pop(chosen[-1])
        left = {op: reached - covered for op, reached in left.items()}
    return chosen


def is_found(mutant: Mutant, baseline: dict[str, Run], options: argparse.Namespace) -> bool:
    ops = suspects(mutant, baseline)
    for share, count in STAGES:
        cases = math.ceil(share * options.cases)
        for op in ops[:count]:
            run = check(op, cases, mutant)
            if run.died or (run.findings and run.findings - unmutated(op, cases).findings):
                return True
    return False


def report(sample: list[Mutant], survivors: list[Mutant]) -> None:
    reasons = json.loads((ROOT / "bench/equivalent_mutants.json").read_text())
    for mutant in sorted(survivors, key=lambda one: (one.file, one.line)):
        verdict = f"equivalent: {reasons[mutant.id]}" if mutant.id in reasons else "MISSED"
        print(f"{mutant}\n    {verdict}")
    survived = Counter(mutant.rule for mutant in survivors)
    for rule, count in sorted(Counter(mutant.rule for mutant in sample).items()):
        print(f"{rule}: {count - survived[rule]} of {count}")
    found = len(sample) - len(survivors)
    distinct = len(sample) - sum(mutant.id in reasons for mutant in survivors)
    print(f"found {found} of {len(sample)} ({found / len(sample):.1%})")
    if distinct:
        print(f"without equivalent mutants, {found} of {distinct} ({found / distinct:.1%})")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses the sample of mutants")
    parser.add_argument("--count", type=int, help="the size of the sample; by default, all")
    parser.add_argument("--only", nargs="+", metavar="ID", help="these mutants, and no sample")
    parser.add_argument("--cases", type=int, default=30_000, help="the most for one overload")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if min(1 if options.count is None else options.count, options.cases, options.jobs) < 1:
        parser.error("--count, --cases and --jobs must be at least 1")
    return options


def sampled(mutants: list[Mutant], options: argparse.Namespace) -> list[Mutant]:
    if not options.only:
        # Unlike random.sample, this keeps most of a sample when the kernels change.
        order = sorted(
            mutants, key=lambda m: hashlib.sha256(f"{options.seed} {m.id}".encode()).digest()
        )
        return order[: options.count]
    if unknown := set(options.only) - {mutant.id for mutant in mutants}:
        raise SystemExit(f"there is no mutant {', '.join(sorted(unknown))}")
    return [mutant for mutant in mutants if mutant.id in options.only]


def main() -> None:
    options = parse_options()
    mutants = all_mutants()
    sample = sampled(mutants, options)
    print(f"{len(sample)} of {len(mutants)} mutants", flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        build(mutants, pool)
        cases = math.ceil(STAGES[1][0] * options.cases)
        baseline = dict(pool.map(lambda op: (op, unmutated(op, cases)), overloads()))
        found = list(pool.map(lambda mutant: is_found(mutant, baseline, options), sample))
    report(sample, [mutant for mutant, seen in zip(sample, found, strict=True) if not seen])


if __name__ == "__main__":
    main()
