"""Checks four libraries of custom operators from their names, and whether that can gate their CI.

bench/library_verdicts.json says of each serious finding whether its maintainer would fix it.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from _conform import PROGRAM, ROOT, conform

HERE = Path(__file__).parent
#: By namespace: the module, and the environment that has it.
LIBRARIES = {
    "torchvision": ("torchvision", "with-pypi"),
    "torchaudio": ("torchaudio", "with-pypi"),
    "bitsandbytes": ("bitsandbytes", "with-pinned"),
    "fbgemm": ("fbgemm_gpu", "with-pinned"),
}
#: The first two are built against PyPI's PyTorch, which takes several GB.
PACKAGES = {
    "with-pypi": ["torch==2.16.0", "torchvision==0.29.2", "torchaudio==2.11.1"],
    "with-pinned": ["--no-deps", "bitsandbytes==0.51.0", "fbgemm-gpu-cpu==1.9.0"],
}
CHECKABLE = """
import sys, torch, {module}
from torch._library.simple_registry import singleton
has = torch._C._dispatch_has_kernel_for_dispatch_key
for name in torch._C._dispatch_get_all_op_names():
    is_real = has(name, "CPU") or has(name, "CompositeExplicitAutograd")
    is_faked = has(name, "Meta") or singleton.find(name).fake_impl.kernel
    if name.startswith("{namespace}::") and is_real and is_faked:
        print(name if "." in name else name + ".default")
"""


def interpreter(name: str) -> Path:
    folder = ROOT / ".env" / f"libraries-{name}"
    if not (folder / ".ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        if name == "with-pinned":
            (site,) = folder.glob("lib/*/site-packages")
            (site / "with_torch.pth").write_text(
                "\n".join(x for x in sys.path if x.endswith("-packages"))
            )
        subprocess.run([folder / "bin/pip", "install", "-q", *PACKAGES[name]], check=True)
        (folder / ".ready").touch()
    return folder / "bin/python"


def serious(summary: dict[str, Any]) -> list[Any]:
    return [one for one in summary["findings"] if one["severity"] != "low" and not one["known"]]


def gate(flags: list[object], out: Path, compared: set[str], seeds: range) -> None:
    known = out / "known.json"
    accept: list[Any] = [PROGRAM, "accept", out, "--known", known, "--reason", "For the benchmark."]
    subprocess.run(accept, check=True, stdout=subprocess.DEVNULL)
    flags = [*flags, "--known", known if known.exists() else "none"]
    for seed in seeds[1:]:
        new = serious(conform(*flags, "--seed", seed, out=out.with_name(f"{out.name}-{seed}")))
        print(
            f"  seed {seed} after accept:",
            sorted({f"{x['op']} {x['kind']}" for x in new}) or "green",
            flush=True,
        )
    flags += ["--seed", seeds[0], "--import", HERE / "_broken_fakes.py"]
    broken = conform(*flags, out=out.with_name(f"{out.name}-broken"))
    print(
        "  green with a broken fake kernel:",
        sorted(compared - {one["op"] for one in serious(broken)}),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    parser.add_argument(
        "--seed", type=int, default=1, help="of the run that is judged and accepted"
    )
    parser.add_argument("--seeds", type=int, default=10, help="after accept; 0 leaves the gate out")
    parser.add_argument("--accept-time", help="accept a run of this --time, not the judged one")
    parser.add_argument("--out", type=Path, help="where the results are kept")
    options, more_flags = parser.parse_known_args()
    verdicts = json.loads((HERE / "library_verdicts.json").read_text())["verdicts"]
    for namespace in options.only:
        module, environment = LIBRARIES[namespace]
        python = interpreter(environment)
        script = CHECKABLE.format(module=module, namespace=namespace)
        names = subprocess.check_output([python, "-c", script], text=True).split()
        flags: list[object] = ["--python", python, "--import", module, "--op", *names, *more_flags]
        if not names:
            print(f"{namespace}: no overload has both a CPU kernel and a fake one")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            out = (options.out or Path(scratch)) / namespace
            summary = conform(*flags, "--seed", options.seed, out=out)
            counts = {
                x["op"]: x["compared"] for x in summary["ops"] if x["subject"] == "torch-fake"
            }
            reached = sum(count >= 30 for count in counts.values())
            judged = [verdicts.get(one["id"], {}).get("is_true") for one in serious(summary)]
            print(
                f"{namespace}: {reached} of {len(names)} overloads with 30 cases compared, in "
                f"{summary['seconds']:.0f} s; of {len(judged)} serious findings, "
                f"{judged.count(True)} are true, {judged.count(False)} false "
                f"and {judged.count(None)} not judged",
                flush=True,
            )
            if options.accept_time:
                out = out.with_name(f"{namespace}-long")
                conform(*flags, "--seed", options.seed, "--time", options.accept_time, out=out)
            if options.seeds:
                seeds = range(options.seed, options.seed + 1 + options.seeds)
                gate(flags, out, {op for op in counts if counts[op]}, seeds)


if __name__ == "__main__":
    main()
