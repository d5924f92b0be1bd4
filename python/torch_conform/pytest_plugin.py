"""Gives pytest the options --conform-seed, --conform-cases and --conform-failures."""

from __future__ import annotations

import dataclasses
from pathlib import Path

import pytest

from .settings import settings


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conform")
    group.addoption("--conform-seed", type=int, metavar="N", help="the seed of every check")
    group.addoption(
        "--conform-cases", type=int, metavar="N", help="cases for each overload and pair"
    )
    saved = "where failing cases are saved, to be replayed first"
    group.addoption("--conform-failures", type=Path, metavar="DIR", help=saved)
    parser.addini("conform_failures", f"{saved}; relative to the root folder")


def pytest_configure(config: pytest.Config) -> None:
    before = dataclasses.asdict(settings)
    config.add_cleanup(lambda: vars(settings).update(before))
    settings.seed = config.getoption("conform_seed")
    settings.cases = config.getoption("conform_cases")
    if folder := config.getoption("conform_failures"):
        settings.failures = config.invocation_params.dir / folder
    elif folder := config.getini("conform_failures"):
        settings.failures = config.rootpath / folder
