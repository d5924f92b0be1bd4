"""The symbols in a graph's metadata, and the values that they may take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy
import torch

from ..worker.guards import guards_admit

Bindings = dict[sympy.Symbol, Any]
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def evaluate(claim: Any, bindings: Bindings) -> Any:
    """A number, or an expression in the symbols that have no value yet."""
    if not isinstance(claim, SYMBOLIC):
        return claim
    expression = sympy.sympify(claim.node.expr.xreplace(bindings))
    return expression if expression.free_symbols else claim.node.pytype(expression)


def agrees(claim: Any, actual: Any, bindings: Bindings) -> bool:
    """A symbol that is met for the first time, such as a data-dependent size, gets its value."""
    expected = evaluate(claim, bindings)
    if not isinstance(expected, sympy.Basic):
        return bool(expected == actual or (expected != expected and actual != actual))
    if len(expected.free_symbols) == 1 and not isinstance(actual, bool):
        (symbol,) = expected.free_symbols
        if expected == symbol:
            bindings[symbol] = sympy.sympify(actual)
        elif expected.is_polynomial(symbol) and sympy.degree(expected, symbol) == 1:
            value = (actual - expected.subs(symbol, 0)) / expected.diff(symbol)
            if not value.is_integer:
                return False
            bindings[symbol] = value
    return True


def admits(environment: Any, ranges: dict[Any, Any], bindings: Bindings) -> bool:
    in_range = all(value in ranges[s] for s, value in bindings.items() if s in ranges)
    return in_range and guards_admit(environment, bindings)


def other_bindings(environment: Any, ranges: dict[Any, Any], given: Bindings) -> Iterator[Bindings]:
    """Those that the guards admit. First come the ones in which no two symbols change alike."""
    symbols = sorted((s for s in given if s.is_integer), key=str)
    changes = [
        lambda n, i: n + 1 + i,
        lambda n, i: n * (2 + i),
        lambda n, i: n - 1 - i,
        lambda n, i: n + 8 * (1 + i),
        lambda n, i: 2 * n,
        lambda n, i: n // 2,
    ]
    seen = [given]
    for chosen in (symbols, *([symbol] for symbol in symbols)):
        for change in changes:
            new = {s: change(given[s], i) for i, s in enumerate(chosen)}  # type: ignore[no-untyped-call]
            # A graph is traced for sizes above 1, whatever its ranges say.
            if (
                given | new not in seen
                and min(new.values()) > 1
                and admits(environment, ranges, given | new)
            ):
                seen.append(given | new)
                yield given | new
