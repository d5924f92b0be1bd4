"""What the pytest plugin's options set for every check."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Settings:
    #: These two override what a call says.
    seed: int | None = None
    cases: int | None = None
    #: Failing cases are saved here, and run first the next time.
    failures: Path | None = None


settings = Settings()
