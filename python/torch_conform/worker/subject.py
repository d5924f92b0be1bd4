"""How an implementation in Python announces itself (docs/runtimes.md)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from .errors import Gap, Reply, declined, failure
from .packages import absent_packages

Kernel = TypeVar("Kernel")


class Call(NamedTuple):
    args: list[Any]
    kwargs: dict[str, Any]
    #: The layout of the incoming gradients, if it has a backward pass.
    incoming: str | None
    #: Programs that are run together each have their own.
    op: Any


@dataclass(frozen=True)
class Mode:
    name: str = ""
    #: Sizes and SymInt arguments are symbols, and their expressions are checked at other sizes.
    symbolic: bool = False
    #: One generated case in so many is tried in this mode.
    period: int = 1


def failure_or_decline(op: Any, error: Exception) -> Reply:
    if isinstance(error, NotImplementedError):
        return declined(Gap.UNSUPPORTED, str(error))
    return failure(error)


@dataclass(frozen=True)
class Subject:
    """Up to `stages`, the fields are those of `Capabilities` in core/implementation.h."""

    name: str
    #: A function of `(op, args, kwargs)`, or a class of such that is made for each call, with the
    #: mode's name if that has one. Its `hold(name, x, device)` turns an input into one of its own.
    run: Any
    holds_data: bool = True
    has_strides: bool = True
    all_dtypes: bool = False
    devices: Literal["cpu", "labels", "own", "cuda", "real"] = "cpu"
    usual_cases: int = 300
    compiles: bool = False
    modes: Sequence[Mode] = (Mode(),)
    autograd: Literal["none", "flags", "backward"] = "none"
    #: One named "as NAME" is the first mode of that subject.
    cheaper_modes: Sequence[Mode] = ()
    keeps_layouts: bool = True
    only_rewrites: bool = False
    stages: Sequence[str] = ()
    #: It has only the operators with this tag.
    needs_tag: str = ""
    #: It cannot run without them, and bug reports give their versions.
    packages: Sequence[str] = ()
    #: Why else it cannot run in this interpreter, if so.
    obstacle: Callable[[], str | None] = lambda: None
    #: Slow set-up, done before the fork for a run that names it. It may return a note for the user.
    prepare: Callable[[], str | None] = lambda: None
    sort_error: Callable[[Any, Exception], Reply] = failure_or_decline
    #: Gets the object that ran a call, its `Arguments`, what it returned and the request.
    describe: Callable[..., Reply] | None = None
    #: A faster way to the same: `(op, calls, mode)` gives what each call raised, or else returned,
    #: followed by its gradients.
    run_many: Callable[[Any, list[Call], str], list[Any]] | None = None
    #: That takes calls of many signatures at less cost, though the subject has no strides.
    shares_graphs: bool = False
    #: The files whose branches guide the search, in the place of the kernels'.
    follows: Callable[[str], bool] | None = None

    def in_mode(self, mode: str = "") -> Any:
        """What runs one call."""
        if not isinstance(self.run, type):
            return self.run
        return self.run(mode) if mode else self.run()

    def announcement(self) -> dict[str, Any]:
        facts = {key: value for key, value in vars(self).items() if not callable(value)}
        facts |= {key: list(map(asdict, facts[key])) for key in ("modes", "cheaper_modes")}
        return facts | {"obstacle": absent_packages(*self.packages) or self.obstacle()}


class Subjects(dict[str, Subject]):
    def __missing__(self, name: str) -> Subject:
        """There is one for each device that PyTorch knows by now."""
        from .on_device import subject_fields

        self[name] = Subject(name, **subject_fields(name))
        return self[name]


SUBJECTS = Subjects()


def subject(name: str, **capabilities: Any) -> Callable[[Kernel], Kernel]:
    """Marks a function `run(op, args, kwargs)`, or a `Runtime`, as what `--subject` can name."""

    def announce(run: Kernel) -> Kernel:
        if name in SUBJECTS or not name.replace("-", "_").isidentifier():
            raise ValueError(f"a subject needs a name of its own, such as my-runtime, not {name!r}")
        if not callable(run):
            raise TypeError(f"the subject {name} must be a function of (op, args, kwargs)")
        if unknown := capabilities.keys() - Subject.__annotations__.keys():
            raise TypeError(f"the subject {name} has the unknown option {min(unknown)}")
        if isinstance(capabilities.get("packages"), str):
            raise TypeError(f"the packages of the subject {name} must be a list of names")
        usual = run.capabilities() if hasattr(run, "capabilities") else {}
        SUBJECTS[name] = Subject(name, run, **usual | capabilities)
        return run

    return announce
