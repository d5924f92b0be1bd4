"""Jobs, shards and a real Dask cluster give the same findings."""

import json
import sys

import pytest
from conftest import PLANTED, PROGRAM, wait_until

CHECK = (*PLANTED, "--op", "planted::[r-t]*", "--cases", 100, "--seed", 5)
BUILT_IN = ("--op", "add", "--no-torch", "--cases", 20)


@pytest.fixture(scope="module")
def alone(conform):
    summary = conform(*CHECK, "--jobs", 1).summary
    assert len(summary["findings"]) > 4
    return summary


def assert_same(summary, alone):
    assert summary["complete"]
    assert (summary["findings"], summary["ops"]) == (alone["findings"], alone["ops"])


def test_two_jobs(conform, alone):
    assert_same(conform(*CHECK, "--jobs", 2).summary, alone)


def test_four_merged_shards(conform, alone):
    shards = [conform(*CHECK, "--shard", f"{index}/4").out for index in (1, 2, 3, 4)]
    merged = conform("report", *shards)
    assert merged.status == 1
    assert_same(merged.summary, alone)
    for finding in merged.findings():
        original = next(path for shard in shards if (path := shard / finding["repro"]).exists())
        assert (merged.out / finding["repro"]).read_text() == original.read_text()


def test_a_missing_shard_is_never_green(conform):
    first, second, third = (conform(*BUILT_IN, "--shard", f"{i}/3").out for i in (1, 2, 3))
    assert conform("report", first, second, third).status == 0
    other = conform(*BUILT_IN, "--op", "mm", "--shard", "2/3").out
    for folders in ((first, third), (first, first, third), (first, other, third)):
        partial = conform("report", *folders)
        assert partial.status == 2 and partial.summary["complete"] is False
        assert "2/3" in partial.stdout and "PASSED" not in partial.stdout
        assert 'errors="1"' in (partial.out / "junit.xml").read_text()


@pytest.mark.long
def test_a_cluster_that_loses_a_worker(processes, tmp_path, alone):
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    file = tmp_path / "scheduler.json"
    dask = (sys.executable, "-m", "dask")
    processes.start(*dask, "scheduler", *local, "--port", 0, "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    workers = [
        processes.start(*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny")
        for _ in range(2)
    ]
    wait_until(lambda: all("Registered to" in worker.log.read_text() for worker in workers))

    run = processes.start(PROGRAM, *CHECK, "--scheduler", address)
    wait_until(lambda: len(processes.family_of(workers[0])) > 3)  # the program, PyTorch, a child
    workers[0].kill()
    assert run.wait() == 1, run.log.read_text()
    assert_same(json.loads((tmp_path / "conform-out/summary.json").read_text()), alone)
    wait_until(lambda: not processes.family_of(workers[0]) and not processes.family_of(run))

    endless = processes.start(
        PROGRAM, "fuzz", *BUILT_IN[:3], "--time", "10m", "--scheduler", address
    )
    wait_until(lambda: len(processes.family_of(workers[1])) > 1)
    endless.kill()
    wait_until(lambda: processes.family_of(workers[1]) == [workers[1].pid])


def test_an_address_that_is_none_is_an_error(conform):
    run = conform(*BUILT_IN, "--scheduler", "nonsense://")
    assert run.status == 2 and "cannot use the cluster" in run.stderr
