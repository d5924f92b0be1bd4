"""What the pytest plugin's options set for every check."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Settings:
    #: These two override what a call says.
    seed: int | None = None
    cases: int | None = None
    #: Failing cases are saved here, and run first the next time.
    failures: Path | None = None
    #: The list for checks that name none.
    known: Path | None = None
    #: New findings are added to this list, and fail nothing.
    accept: Path | None = None
    #: What the checks of the present test have said of entries that no longer show.
    stale: list[str] = field(default_factory=list)


settings = Settings()
