"""Gives pytest the options that start with --conform (docs/python.md)."""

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
    listed = "the known list of every check that names none"
    group.addoption("--conform-known", type=Path, metavar="FILE", help=listed)
    parser.addini("conform_known", f"{listed}; relative to the root folder")
    accepted = "add every new finding to this known list, and fail on none"
    group.addoption("--conform-accept", type=Path, metavar="FILE", help=accepted)


def path_of(config: pytest.Config, name: str, is_in_ini: bool = True) -> Path | None:
    if path := config.getoption(name):
        return Path(config.invocation_params.dir, path)
    return Path(config.rootpath, path) if is_in_ini and (path := config.getini(name)) else None


def pytest_configure(config: pytest.Config) -> None:
    before = dataclasses.asdict(settings)
    config.add_cleanup(lambda: vars(settings).update(before))
    settings.seed = config.getoption("conform_seed")
    settings.cases = config.getoption("conform_cases")
    settings.failures = path_of(config, "conform_failures")
    settings.known = path_of(config, "conform_known")
    settings.accept = path_of(config, "conform_accept", is_in_ini=False)
    if settings.accept and settings.known == settings.accept:
        settings.known = None  # it may not be there yet


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> None:
    # As properties, they reach the main process from xdist's workers too.
    item.user_properties += [("conform_stale", note) for note in settings.stale]
    settings.stale = []


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = [one for some in terminalreporter.stats.values() for one in some]
    properties = [pair for one in reports for pair in getattr(one, "user_properties", ())]
    if notes := sorted({note for key, note in properties if key == "conform_stale"}):
        terminalreporter.section("stale entries of conform's known list")
        terminalreporter.write_line("\n".join(notes))
