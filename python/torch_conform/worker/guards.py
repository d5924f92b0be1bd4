"""Whether what was traced on symbolic sizes holds at given ones."""

from __future__ import annotations

import itertools
from typing import Any

import sympy


def guards_admit(environment: Any, bindings: dict[Any, Any]) -> bool:
    """A condition on symbols that have no value, such as sizes from data, is no obstacle."""
    ranges = environment.var_to_range
    if any(symbol in ranges and value not in ranges[symbol] for symbol, value in bindings.items()):
        return False
    checks = itertools.chain(environment.guards, *environment.deferred_runtime_asserts.values())
    try:
        for check in checks:
            holds = check.expr.xreplace(bindings)
            if holds not in (sympy.true, sympy.false):  # a symbol may have given way to another
                holds = environment.replace(check.expr).xreplace(bindings)
            if holds == sympy.false:
                return False
    except ZeroDivisionError:
        return False
    return True


def expression_of(number: Any) -> Any:
    return number.node.expr if hasattr(number, "node") else sympy.Integer(number)


def bind(traced: list[Any], values: list[Any]) -> dict[Any, Any]:
    pairs = zip(traced, values, strict=True)
    return {symbol: sympy.sympify(value) for symbol, value in pairs if symbol.is_Symbol}


def bind_if_admitted(environment: Any, traced: list[Any], values: list[Any]) -> Any:
    """The symbols' values, if code traced with these expressions as inputs takes those integers."""
    bindings = bind(traced, values)
    pairs = zip(traced, map(sympy.sympify, values), strict=True)
    fit = all(one.xreplace(bindings) == value for one, value in pairs)
    return bindings if fit and guards_admit(environment, bindings) else None
