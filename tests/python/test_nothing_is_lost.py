"""No command costs a user results that it reads, edits, or the work of a run beside it."""

import fcntl
import json
import os
import subprocess

import pytest
from conftest import DATA, PROGRAM, wait_until

JOURNAL = DATA / "formats/run-1.jsonl"
BUILT_IN = ("--op", "neg.default", "--no-torch", "--cases", 5)
FINDING = "conform-out/findings/966991ed"
OURS = ("--no-torch", "--subject", "metaops", "--reference", "oracle")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(conform, tmp_path):
    return conform("report", JOURNAL, folder=tmp_path).out


@pytest.mark.parametrize(
    "command",
    [
        ("replay", f"{FINDING}/case.json", *OURS),
        ("shrink", "links/case.json", *OURS),
        ("replay", "links", *OURS),
        ("report", "links/../conform-out", JOURNAL),
        (*BUILT_IN, "--against", "conform-out"),
        (*BUILT_IN, "--corpus", "conform-out/findings"),
    ],
)
def test_results_that_are_read_stay(conform, tmp_path, out, command):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/case.json").symlink_to(tmp_path / FINDING / "case.json")
    before = contents(out)
    assert "results go to conform-out.2" in conform(*command, folder=tmp_path).stderr
    assert contents(out) == before and (tmp_path / "conform-out.2/summary.json").exists()


def test_edits_are_kept_and_reports_are_current(conform, tmp_path, out):
    before = contents(out)
    edited = [out / "summary.md", *(tmp_path / FINDING).iterdir()]
    for path in edited:
        path.write_text("mine")
    run = conform("report", JOURNAL, folder=tmp_path)
    assert run.status == 1 and f"{FINDING}/bug.md.kept-1" in run.stderr
    assert contents(out) == before | {
        path.with_name(f"{path.name}.kept-1"): b"mine" for path in edited
    }


def test_an_edited_finding_outlives_its_run(conform, tmp_path, out):
    (tmp_path / FINDING / "bug.md").write_text("mine")
    before = contents(tmp_path / FINDING)
    assert conform(*BUILT_IN, folder=tmp_path).status == 0
    assert contents(out / "findings") == before and not list(out.glob("*.kept-*"))


def test_a_folder_without_digests_loses_nothing(conform, tmp_path, out):
    (out / ".conform-digests").unlink()
    before = contents(out)
    assert conform(*BUILT_IN, folder=tmp_path).status == 0
    assert set(before.values()) <= set(contents(out).values())


@pytest.mark.parametrize(
    "command",
    [("--help",), ("completion",), BUILT_IN, (*BUILT_IN, "--part"), ("list", *BUILT_IN[:3])],
)
def test_output_that_cannot_be_written_is_an_error(tmp_path, command):
    with open("/dev/full", "w") as full:
        words = [PROGRAM, *map(str, command)]
        done = subprocess.run(words, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "standard output: No space left" in done.stderr


def test_two_nights_cannot_share_a_last_night(conform, processes, tmp_path):
    night = ("nightly", *BUILT_IN, "--corpus", "corpus", "--time", "10m")
    first = processes.start(PROGRAM, *night[:4], *night[6:])
    wait_until((tmp_path / "conform-out/report.html").exists)
    second = conform(*night, "--out", "second", folder=tmp_path)
    assert second.status == 2 and "another nightly run" in second.stderr
    shard = conform(*night, "--shard", "1/2", "--out", "shard", folder=tmp_path)
    assert shard.status == 0 and first.poll() is None


def test_only_one_run_at_a_time_prunes_a_corpus(conform, tmp_path):
    def shelf_after_adding(fill):
        tensor = {"dtype": "float32", "sizes": [2], "fill": fill}
        case = {"format": 1, "op": "neg.default", "args": {"self": tensor}}
        (tmp_path / "given.json").write_text(json.dumps(case))
        corpora = ("--corpus", "kept", "--corpus", "given.json")
        assert conform("fuzz", "--no-torch", "--minimize", *corpora, folder=tmp_path).status == 0
        return set((tmp_path / "kept").rglob("*.json"))

    (longer,) = shelf_after_adding(1.0625)
    other_run = os.open(longer.parent, os.O_RDONLY)
    fcntl.flock(other_run, fcntl.LOCK_EX)
    assert longer in shelf_after_adding(1.5)
    os.close(other_run)
    assert longer not in shelf_after_adding(1.5)


def test_a_check_that_got_no_turn_is_no_pass(conform, tmp_path):
    heading, task = map(json.loads, JOURNAL.read_text().splitlines()[:2])
    task["task"]["findings"] = []
    waiting = {"op": "aten::neg.default", "status": "skipped", "cases": 0}
    waiting = {"task": task["task"] | waiting | {"reason": "the run ended before its turn"}}
    lines = [json.dumps(line) + "\n" for line in (heading, task, waiting)]
    (tmp_path / "run.jsonl").write_text("".join(lines))
    run = conform("report", tmp_path)
    assert run.status == 2 and not run.summary["complete"] and "got no turn" in run.stdout
