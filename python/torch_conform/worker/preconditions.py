"""What users state of the calls that an operator is meant to take (docs/custom-operators.md)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Condition = TypeVar("Condition", bound=Callable[..., object])

#: By the name of an operator, or of one overload.
PRECONDITIONS: dict[str, list[Callable[..., object]]] = {}


class UnmetPreconditionError(Exception):
    pass


def name_of(op: Any) -> str:
    op = getattr(op, "_opoverload", op)
    if hasattr(op, "_schema"):
        return f"{op._schema.name}.{op._schema.overload_name or 'default'}"
    name = getattr(op, "_qualified_op_name", op)
    if not isinstance(name, str) or "::" not in name:
        raise TypeError(
            f"a precondition needs an operator, or a name such as mylib::op, not {op!r}"
        )
    return name


def precondition(op: Any) -> Callable[[Condition], Condition]:
    """Marks a function of the operator's arguments. A call for which it raises, or returns a false
    value other than None, is invalid, and reaches no kernel."""

    def state(condition: Condition) -> Condition:
        PRECONDITIONS.setdefault(name_of(op), []).append(condition)
        return condition

    return state


def require_preconditions(overload: str, args: list[Any], kwargs: dict[str, Any]) -> None:
    for name in (overload, overload.partition(".")[0]):
        for condition in PRECONDITIONS.get(name, ()):
            holds = condition(*args, **kwargs)
            if holds is not None and not holds:
                raise UnmetPreconditionError(getattr(condition, "__name__", "it") + " is false")
