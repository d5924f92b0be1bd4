"""Rebuilds corpus/seeds/aten.jsonl, from a checkout: python -m torch_conform.seeds"""

from __future__ import annotations

import argparse
import gc
import logging
import warnings
from pathlib import Path

import torch

from torch_conform.cases import Case, to_line
from torch_conform.seeds.admission import is_accepted
from torch_conform.seeds.growth import Corpus, collect, distinct
from torch_conform.seeds.guesses import guessed_calls
from torch_conform.seeds.isolation import isolated_map
from torch_conform.seeds.operators import CORPUS, callable_overloads
from torch_conform.seeds.programs import programs
from torch_conform.seeds.recorder import record
from torch_conform.seeds.relatives import relatives_of
from torch_conform.seeds.resizing import resized_calls
from torch_conform.seeds.samples import sample_sources
from torch_conform.seeds.traces import inner_calls


def build() -> list[Case]:
    sources, table = sample_sources(), programs()
    for overload in callable_overloads():
        relatives_of(overload)  # Cached here once, and not in every child.
    gc.freeze()
    corpus = Corpus()
    samples = collect(lambda source: source(), sources)
    resized = collect(resized_calls, [sample.case for sample in samples])
    recorded = distinct([*collect(record, table), *samples, *resized])
    # A front such as `pad` leads to more kernels than it may have seeds, so all its calls count.
    corpus.grow([*recorded, *collect(inner_calls, [candidate.case for candidate in recorded])])
    corpus.grow(collect(guessed_calls, sorted(callable_overloads() - corpus.reached())))
    seeds = corpus.shipped()
    verdicts = isolated_map(is_accepted, seeds)
    return [seed for seed, accepted in zip(seeds, verdicts, strict=True) if accepted]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m torch_conform.seeds", description=__doc__)
    parser.add_argument("--out", type=Path, default=CORPUS / "seeds" / "aten.jsonl")
    path = parser.parse_args().out
    if not (CORPUS / "operators").is_dir():
        parser.error(f"{CORPUS / 'operators'} is missing: run this from a checkout of conform")
    if not path.parent.is_dir():
        parser.error(f"--out: there is no folder {path.parent}")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    seeds = build()
    path.write_text("".join(f"{to_line(seed)}\n" for seed in seeds))
    print(f"{path}: {len(seeds)} seeds for {len({seed['op'] for seed in seeds})} overloads")


if __name__ == "__main__":
    main()
