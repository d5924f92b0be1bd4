"""What a check gives back."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class ConformError(RuntimeError):
    """The check could not be made, or it compared nothing."""


@dataclass(frozen=True)
class Finding:
    """An entry of `findings` in summary.json, with the contents of its files."""

    id: str
    op: str
    subject: str
    reference: str
    kind: str
    severity: str
    known: bool
    count: int
    message: str
    case: dict[str, Any] = field(repr=False)
    repro: str | None = field(repr=False)
    #: The `file`, `line` and `function` that are most likely at fault.
    origin: dict[str, Any] | None = None
    group: str = ""
    #: With a `baseline`: "regressed", "existing", "flaky" or "discovered".
    since: str | None = None
    #: How many calls its case has.
    calls: int = 1
    #: Why it is known, if it is.
    reason: str | None = None


@dataclass(frozen=True)
class Result:
    #: There is no new finding at or above `fail_on`.
    passed: bool
    findings: list[Finding]
    #: The `ops` of summary.json.
    ops: list[dict[str, Any]] = field(repr=False)
    #: What the command would have printed.
    report: str = field(repr=False)
    notes: list[str] = field(default_factory=list, repr=False)


def read_result(folder: Path, passed: bool, report: str) -> Result:
    def text_of(path: str) -> str:
        return (folder / path).read_text(encoding="utf-8")

    summary = json.loads(text_of("summary.json"))
    findings = [
        Finding(
            **{
                key: entry.get(key)
                for key in Finding.__annotations__
                if key not in ("case", "repro")
            },
            case=json.loads(text_of(entry["case"])),
            repro=entry["repro"] and text_of(entry["repro"]),
        )
        for entry in summary["findings"]
    ]
    return Result(passed, findings, summary["ops"], report, summary["notes"])
