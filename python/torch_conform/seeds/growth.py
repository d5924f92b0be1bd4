"""Grows the corpus: admits candidates, and follows each new seed to the calls it leads to."""

from __future__ import annotations

import collections
import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch

from torch_conform.cases import Case
from torch_conform.seeds.admission import admit
from torch_conform.seeds.isolation import isolated_map
from torch_conform.seeds.operators import callable_overloads, outs_of
from torch_conform.seeds.relatives import related_calls
from torch_conform.seeds.selection import Candidate, pick
from torch_conform.seeds.traces import gradient_calls, inner_calls

SHIPPED = 6
SHIPPED_FOR_OUT = 4
# More seeds are followed than shipped, since each may lead to a kernel of its own.
FOLLOWED = 20
TRIES_PER_ROUND = 5

Item = TypeVar("Item")
logger = logging.getLogger(__name__)


def collect(source: Callable[[Item], list[Candidate]], items: Sequence[Item]) -> list[Candidate]:
    """The candidates that `source` gives for the items, each run in a child."""

    def work(item: Item) -> list[Candidate]:
        # This fills uninitialised memory, which would otherwise end up in the corpus.
        torch._C._set_deterministic_algorithms(True, warn_only=True)
        torch.default_generator.manual_seed(0)
        return distinct(source(item))

    return distinct(found for batch in isolated_map(work, items) for found in batch or ())


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best candidate of each overload and structure."""
    best: dict[object, Candidate] = {}
    for candidate in candidates:
        key = (candidate.case["op"], candidate.traits)
        if key not in best or candidate.penalty < best[key].penalty:
            best[key] = candidate
    return list(best.values())


def _quota(overload: str) -> int:
    return SHIPPED_FOR_OUT if outs_of(overload) else SHIPPED


class Corpus:
    def __init__(self) -> None:
        self._seeds: dict[str, list[Candidate]] = collections.defaultdict(list)

    def grow(self, candidates: list[Candidate]) -> None:
        """Admits the candidates, and whatever they lead to, until nothing new comes."""
        while new_seeds := self._admit(candidates):
            logger.info("%d new seeds; %d overloads have one", len(new_seeds), len(self.reached()))
            wanted = {op for op in callable_overloads() if len(self._seeds[op]) < _quota(op)}
            leads = (inner_calls, gradient_calls, functools.partial(related_calls, wanted=wanted))
            candidates = [found for lead in leads for found in collect(lead, new_seeds)]

    def reached(self) -> set[str]:
        return {op for op, seeds in self._seeds.items() if seeds}

    def shipped(self) -> list[Case]:
        return [
            seed.case for op in sorted(self._seeds) for seed in pick(self._seeds[op], _quota(op))
        ]

    def _room(self, overload: str) -> int:
        return (SHIPPED_FOR_OUT if outs_of(overload) else FOLLOWED) - len(self._seeds[overload])

    def _admit(self, candidates: list[Candidate]) -> list[Case]:
        waiting: dict[str, list[Candidate]] = collections.defaultdict(list)
        for candidate in candidates:
            waiting[candidate.case["op"]].append(candidate)
        admitted = []
        for _ in range(TRIES_PER_ROUND):
            trial = []
            for op, queue in waiting.items():
                picked = pick(queue, self._room(op), self._seeds[op])
                queue[:] = [other for other in queue if all(other is not one for one in picked)]
                trial += [candidate.case for candidate in picked]
            for seed in filter(None, isolated_map(admit, trial)):
                self._seeds[seed["op"]].append(Candidate.of(seed))
                admitted.append(seed)
        return admitted
