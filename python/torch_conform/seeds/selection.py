"""Picks, among the calls of one overload, small ones that differ in structure."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any

from torch.utils._pytree import tree_leaves

from torch_conform.cases import Case
from torch_conform.seeds.operators import parameters_of

MAX_ELEMENTS = 4096
SMALL_ELEMENTS = 100
# Integers that choose a code path, and are no size or dimension.
ENUMERATIONS = ("reduction", "mode", "interpolation_mode", "padding_mode", "normalization")
# Integers whose code path depends on whether they are above 1.
MULTIPLIERS = ("groups", "group", "num_layers", "dilation", "stride")
# Only a call that is alone in its overload is worth keeping at this penalty.
POOR = 6.0

Trait = tuple[str, str]


@dataclasses.dataclass(frozen=True)
class Candidate:
    case: Case
    traits: frozenset[Trait]
    penalty: float

    @staticmethod
    def of(case: Case) -> Candidate:
        traits = frozenset((name, _trait(name, value)) for name, value in case["args"].items())
        absent = ("", " ".join(case["args"]))
        return Candidate(case, traits | {absent}, _penalty(case))


def tensors_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from tensors_in(item)
    elif isinstance(value, dict) and "sizes" in value:
        yield value


def tensors_of(case: Case) -> list[dict[str, Any]]:
    return list(tensors_in(list(case["args"].values())))


def is_inexact(tensor: dict[str, Any]) -> bool:
    return "float" in tensor["dtype"] or "complex" in tensor["dtype"]


def pick(
    candidates: Iterable[Candidate], count: int, kept: Iterable[Candidate] = ()
) -> list[Candidate]:
    """Up to `count` candidates, each with a trait that those kept and picked before it lack."""
    seen = {trait for candidate in kept for trait in candidate.traits}
    picked: list[Candidate] = []

    def merit(candidate: Candidate) -> float:
        novelty = min(len(candidate.traits - seen), 4) if seen else 0
        return novelty - candidate.penalty

    remaining = list(candidates)
    while len(picked) < count:
        remaining = [
            candidate
            for candidate in remaining
            if not candidate.traits <= seen and not (seen and candidate.penalty >= POOR)
        ]
        if not remaining:
            break
        picked.append(max(remaining, key=merit))
        seen |= picked[-1].traits
    return picked


def _trait(name: str, value: Any) -> str:
    if isinstance(value, list):
        return f"{min(len(value), 5)} of {sorted({_trait(name, item) for item in value})}"
    if isinstance(value, dict):
        return f"{value['dtype']} {len(value['sizes'])}-d" if "sizes" in value else "number"
    if value is None or isinstance(value, bool | str) or name in ENUMERATIONS:
        return str(value)
    return "many" if name in MULTIPLIERS and value > 1 else "number"


def _penalty(case: Case) -> float:
    tensors = tensors_of(case)
    if not tensors:
        return _factory_penalty(case)
    parameters = parameters_of(case["op"])
    numbers_for_tensors = sum(
        parameters[name].kind == "Tensor" and isinstance(value, int | float)
        for name, value in case["args"].items()
    )
    counts = [math.prod(tensor["sizes"]) for tensor in tensors]
    rank = max(len(tensor["sizes"]) for tensor in tensors)
    # The mutator changes equal sizes together and leaves ones alone, so both hide dimensions.
    hidden = sum(len(tensor["sizes"]) - len(set(tensor["sizes"]) - {1}) for tensor in tensors)
    return float(
        (POOR if counts[0] == 0 else 0.5 * (0 in counts))
        + math.log2(max(*counts, SMALL_ELEMENTS) / SMALL_ELEMENTS)
        + 0.5 * hidden / len(tensors)
        + max(0, 2 - rank)
        + 1.5 * (tensors[0]["dtype"] != "float32")
        + 2 * numbers_for_tensors
        + 0.1 * len(tensors)
        + 0.001 * max(counts)
    )


def _factory_penalty(case: Case) -> float:
    """Without tensors, the integers are mostly sizes."""
    integers = [leaf for leaf in tree_leaves(case["args"]) if type(leaf) is int]
    return sum(2 * (integer == 0) + 0.5 * (not 2 <= integer <= 10) for integer in integers)
