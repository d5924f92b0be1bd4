"""What a run refuses, and the bounds that it keeps whatever it is given."""

import fcntl
import json
import os
import re
import resource
import socket
import struct
import subprocess
import termios

import pytest
from conftest import DATA, PROGRAM

TENSOR = {"dtype": "float32", "sizes": [2]}
NEG = ("--op", "neg.default", "--no-torch", "--cases", 5)


def case(op, **arguments):
    return json.dumps({"format": 1, "op": op, "args": {"self": TENSOR} | arguments})


def known(entries):
    return json.dumps({"format": 1, "entries": entries})


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        (("replay",), case("view.default", size=[1] * 4097), "4097 items in a list"),
        (("replay",), case("gelu.default", approximate="a" * 4097), "4097 bytes in a string"),
        (("replay",), case("a" * 1025), "1025 bytes in 'op'"),
        ((*NEG, "--known"), known([{"id": "a" * 1025, "reason": "r"}]), "1025 bytes in 'id'"),
    ],
    ids=["list", "string", "name", "known"],
)
def test_what_is_too_long_is_refused(conform, tmp_path, command, text, cause):
    (tmp_path / "long.json").write_text(text)
    run = conform(*command, tmp_path / "long.json", "--no-torch")
    assert run.status == 2 and cause in run.stderr


@pytest.mark.parametrize(("mib", "cause"), [(1000, "out of memory"), (1100, "limit of 1024 MiB")])
def test_a_journal_beyond_memory_is_an_error(tmp_path, mib, cause):
    with open(tmp_path / "run.jsonl", "w") as journal:
        journal.truncate(mib << 20)
    done = subprocess.run(
        [PROGRAM, "report", "run.jsonl"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9,) * 2),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and cause in done.stderr


def test_unmatched_entries_share_a_note(conform, tmp_path):
    (tmp_path / "known.json").write_text(known([{"op": "neg", "kind": "size", "reason": "r"}] * 50))
    notes = conform(*NEG, "--known", tmp_path / "known.json").summary["notes"]
    (note,) = [one for one in notes if "No finding matches" in one]
    assert "and 30 more" in note


@pytest.mark.parametrize("text", ["/tmp/a", "a\\b", "~", "model.pt", ".bashrc", "a.pt\0"])
def test_a_case_may_not_name_a_file(conform, tmp_path, text):
    (tmp_path / "case.json").write_text(case("gelu.default", approximate=text))
    run = conform("replay", tmp_path / "case.json", "--no-torch")
    assert run.status == 2 and re.search("case.json: args.approximate: .* a path", run.stderr)


@pytest.mark.parametrize("text", ["tanh", "ij,jk->ik", "...i", "...ij,...jk->...ik", "0.5"])
def test_modes_and_equations_are_no_files(conform, tmp_path, text):
    (tmp_path / "tanh").mkdir()
    (tmp_path / "case.json").write_text(case("gelu.default", approximate=text))
    assert conform("export", "case.json", folder=tmp_path).status == 0


def test_nor_may_a_fuzzed_case_name_a_file(conform, tmp_path):
    shelf = tmp_path / "fuzzed/aten.gelu.default/metaops.oracle"
    shelf.mkdir(parents=True)
    (shelf / "case.json").write_text(case("gelu.default", approximate="/tmp/a"))
    run = conform("fuzz", "--corpus", tmp_path, *NEG[2:])
    assert run.status == 2 and "case.json: args.approximate" in run.stderr


def test_nor_may_a_finding_of_the_last_night(conform, tmp_path):
    text = (
        (DATA / "formats/run-1.jsonl")
        .read_text()
        .replace("Scalar alpha=1)", "Scalar alpha=1, str to='')")
    )
    (tmp_path / "last-night.jsonl").write_text(
        text.replace('"args":{', '"args":{"to":"/tmp/a",', 1)
    )
    run = conform("nightly", "--corpus", tmp_path, "--time", "10m", *NEG)
    assert run.status == 2 and re.search("last-night.jsonl: finding .*: args.to", run.stderr)


def test_sigterm_ends_a_run_that_is_stuck(processes, tmp_path):
    os.mkfifo(tmp_path / "case.json")
    process = processes.start(PROGRAM, "replay", "case.json", "--no-torch")
    with open(tmp_path / "case.json", "w"):
        process.terminate()
        assert process.wait(60) == 130


def test_time_is_kept_if_the_cluster_never_answers(conform):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        run = conform(*NEG, "--time", "0.1s", "--scheduler", address)
    assert run.status == 2 and "--time is over" in run.stderr and not run.summary["complete"]


def test_the_progress_bar_fits_the_terminal(tmp_path):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
    words = [PROGRAM, "--no-torch", "--op", "add", "--time", "1s", "--jobs", "1"]
    subprocess.run(words, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=theirs)
    lines = os.read(ours, 4000).decode().split("\r\x1b[K")
    assert 30 < max(map(len, lines)) < 40
