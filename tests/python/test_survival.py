"""A run that is killed, interrupted or out of disk keeps what it has shown, and resumes."""

import contextlib
import json
import os
import re
import resource
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PLANTED, PROGRAM, PYTHON, wait_until

CHECK = (*PLANTED, "--op", "planted::[a-e]*", "--cases", 100, "--jobs", 1)
FUZZ = ("fuzz", *PLANTED, "--op", "planted::[a-e]*", "--time", "10m")


@pytest.fixture(scope="module")
def undisturbed(conform):
    return conform(*CHECK).summary


def shown_ids(process):
    return re.findall(r"new: .* \[(\w{8})\]", process.log.read_text())


def assert_whole(folder):
    for path in folder.rglob("*.json"):
        json.loads(path.read_text())
    for path in folder.rglob("repro.py"):
        compile(path.read_text(), path, "exec")
    ElementTree.parse(folder / "junit.xml")
    assert (folder / "report.html").read_text().endswith("</html>\n")
    assert json.loads((folder / "summary.json").read_text())["complete"] is False


def assert_resumes(conform, tmp_path, undisturbed):
    # A run resumes only with the same files loaded.
    resumed = conform(*CHECK, folder=tmp_path, CONFORM_PYTHON=PYTHON).summary
    assert resumed["complete"] and "Resumed" in resumed["notes"][0]
    assert (resumed["findings"], resumed["ops"]) == (undisturbed["findings"], undisturbed["ops"])
    assert not list(tmp_path.rglob("*draft"))


@pytest.mark.parametrize(
    ("how", "status"),
    [(signal.SIGKILL, -9), pytest.param(signal.SIGINT, 130, marks=pytest.mark.long)],
)
def test_a_stopped_check_keeps_what_it_showed(
    conform, processes, tmp_path, undisturbed, how, status
):
    process = processes.start(PROGRAM, *CHECK)
    wait_until(lambda: shown_ids(process))
    process.send_signal(how)
    assert process.wait() == status
    wait_until(lambda: not processes.family_of(process))
    assert_whole(tmp_path / "conform-out")
    merged = conform("report", tmp_path / "conform-out")
    assert set(shown_ids(process)) <= {finding["id"] for finding in merged.findings()}
    assert "INCOMPLETE" in merged.stdout
    assert_resumes(conform, tmp_path, undisturbed)


@pytest.mark.long
def test_a_full_disk_stops_the_run_and_damages_nothing(conform, processes, tmp_path, undisturbed):
    def with_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    process = processes.start(PROGRAM, *CHECK, preexec_fn=with_small_files)
    assert process.wait() == 2
    assert "cannot write" in process.log.read_text()
    wait_until(lambda: not processes.family_of(process))
    assert_whole(tmp_path / "conform-out")
    assert_resumes(conform, tmp_path, undisturbed)


@pytest.mark.long
def test_killed_workers_change_no_finding(processes, tmp_path, undisturbed):
    process = processes.start(PROGRAM, *CHECK)
    wait_until(lambda: shown_ids(process))
    for pid in set(processes.family_of(process)) - {process.pid}:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    assert process.wait() == 1
    found = json.loads((tmp_path / "conform-out/summary.json").read_text())["findings"]
    assert [one["id"] for one in found] == [one["id"] for one in undisturbed["findings"]]


@pytest.mark.long
def test_a_killed_fuzzer_leaves_its_corpus_and_findings_to_the_next(processes, tmp_path):
    first = processes.start(PROGRAM, *FUZZ)
    wait_until(lambda: shown_ids(first))
    first.kill()
    wait_until(lambda: not processes.family_of(first))
    assert_whole(tmp_path / "conform-out")
    assert list((tmp_path / "conform-out/corpus").rglob("*.json"))

    second = processes.start(PROGRAM, *FUZZ)
    wait_until(lambda: "Resumed" in (tmp_path / "conform-out/summary.json").read_text())
    second.send_signal(signal.SIGINT)
    assert second.wait() == 130
    assert all(
        one in (tmp_path / "conform-out/summary.json").read_text() for one in shown_ids(first)
    )


def test_an_import_that_hangs_dies_with_the_program(processes, tmp_path):
    (tmp_path / "stuck.py").write_text("import time; open('started', 'w'); time.sleep(600)")
    process = processes.start(PROGRAM, "--import", "stuck.py", "--op", "add")
    wait_until((tmp_path / "started").exists)
    process.kill()
    wait_until(lambda: not processes.family_of(process), seconds=20)


def test_a_killed_turn_of_the_fuzzer_is_taken_again(processes, tmp_path):
    process = processes.start(PROGRAM, "fuzz", "--op", "mm.default", "--no-torch", "--cases", 600)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(lambda: list((tmp_path / "conform-out/corpus").rglob("*.json")))
    os.kill(int(children.read_text().split()[0]), signal.SIGKILL)
    assert process.wait() == 0
    summary = json.loads((tmp_path / "conform-out/summary.json").read_text())
    assert summary["ops"][0]["cases"] >= 600 and "died of SIGKILL" in summary["notes"][-1]


def test_two_runs_cannot_share_a_folder(conform, processes, tmp_path):
    first = processes.start(PROGRAM, "--op", "mm", "--no-torch", "--time", "10m")
    wait_until((tmp_path / "conform-out/report.html").exists)
    second = conform("--op", "add", "--no-torch", folder=tmp_path)
    assert second.status == 2 and "another run is writing" in second.stderr
    assert first.poll() is None
