"""conform fuzz, its corpus, and nights in a row."""

import json
import resource
import shutil
import subprocess
import tarfile

import pytest
from conftest import DATA, PROGRAM

BUILT_IN = ("fuzz", "--op", "mm.default", "--no-torch", "--cases", 300)
NIGHTLY = (
    "nightly",
    "--import",
    "ops.py",
    "--op",
    "night::*",
    "--subject",
    "torch-fake",
    "--cases",
    60,
    "--time",
    "10m",
)
OPERATORS = """
import torch
for name in ("a", "b", "c"):
    torch.library.define(f"night::{name}", "(Tensor x) -> Tensor")
    torch.library.impl(f"night::{name}", "cpu", lambda x: x.new_zeros(3))
    size = 4 if name in WRONG else 3
    torch.library.register_fake(f"night::{name}", lambda x, size=size: x.new_empty(size))
"""


def files_of(corpus):
    return {path.relative_to(corpus) for path in corpus.rglob("*.json")}


@pytest.mark.long
def test_guidance_finds_mistakes_behind_nested_conditions(conform):
    flags = ("--import", DATA / "deep_ops.py", "--subject", "torch-fake", "--cases", 2500)
    run = conform("fuzz", *flags, "--op", "deep::named_mode", "--op", "deep::stem_window")
    assert run.status == 1
    assert len({finding["op"] for finding in run.findings(kind="size")}) == 2
    case = run.case(run.findings(op="deep::stem_window.default")[0])
    assert [case["args"][name] for name in ("kernel", "stride", "padding")] == [7, 2, 3]


def test_a_seed_gives_the_same_corpus_wherever_the_operators_lie(conform, tmp_path):
    def corpus_in(name):
        (tmp_path / name).mkdir()
        source = shutil.copy(DATA / "deep_ops.py", tmp_path / name)
        flags = ("--import", source, "--subject", "torch-fake", "--cases", 400)
        return files_of(conform("fuzz", *flags, "--op", "deep::rgb_images").out / "corpus")

    assert corpus_in("here") == corpus_in("there") != set()


def test_fuzzing_goes_on_after_a_crash(conform):
    flags = ("--import", DATA / "unruly_ops.py", "--subject", "torch-fake", "--cases", 60)
    run = conform("fuzz", *flags, "--op", "unruly::crashes")
    assert len(run.findings(kind="crash")) == 1
    assert run.summary["ops"][0]["cases"] == 60


@pytest.fixture
def corpus(conform, tmp_path):
    run = conform(*BUILT_IN, "--corpus", tmp_path / "corpus")
    assert run.status == 0 and run.summary["ops"][0]["branches"] > 500
    return tmp_path / "corpus"


def test_the_corpus_is_plain_cases_and_gives_its_coverage_back(conform, corpus):
    assert conform("replay", corpus).summary["ops"][0]["cases"] == len(files_of(corpus)) > 5
    fresh = conform(*BUILT_IN[:-1], 1).summary["ops"][0]["branches"]
    assert conform(*BUILT_IN[:-1], 1, "--corpus", corpus).summary["ops"][0]["branches"] > fresh


def test_minimizing_drops_only_the_fuzzers_own_spare_files(conform, corpus):
    shutil.copytree(conform(*BUILT_IN, "--seed", 8).out / "corpus", corpus, dirs_exist_ok=True)
    some = corpus / min(files_of(corpus))
    shutil.copy(some, some.with_name("mine.json"))
    some.with_name("stale.json").write_text(some.read_text().replace("mat2", "other"))
    before = files_of(corpus)
    run = conform("fuzz", "--minimize", "--no-torch", "--corpus", corpus)
    assert files_of(corpus) < before
    assert {"mine.json", "stale.json"} <= {path.name for path in files_of(corpus)}
    assert "stale.json" in run.summary["notes"][-1]


def test_a_corpus_is_packed_minimized_and_left_as_it_is(conform, corpus, tmp_path):
    for number, path in enumerate(files_of(corpus)):
        shutil.copy(corpus / path, corpus / f"copy-{number}.json")
    before = files_of(corpus)
    assert conform("pack", corpus, "--no-torch", folder=tmp_path).status == 0
    with tarfile.open(tmp_path / "conform-corpus.tar.gz") as archive:
        assert 5 < sum(member.isfile() for member in archive) <= len(before) / 2
    assert files_of(corpus) == before
    assert "there already" in conform("pack", corpus, "--no-torch", folder=tmp_path).stderr


def test_a_night_fails_only_on_what_is_new(conform, tmp_path):
    def night(wrong, *flags):
        (tmp_path / "ops.py").write_text(f"WRONG = {wrong!r}" + OPERATORS)
        return conform(*NIGHTLY, *flags, folder=tmp_path, PYTHONDONTWRITEBYTECODE="1", CXX="none")

    def names(findings):
        return "".join(finding["op"][7] for finding in findings)

    first = night("ab")
    assert first.status == 1 and names(first.findings()) == "ab"
    known = tmp_path / "known.json"
    fixed_later = first.findings()[0]["id"]
    assert (
        conform("accept", first.out, fixed_later, "--known", known, "--reason", "filed").status == 0
    )

    second = night("bc", "--known", known)
    assert second.status == 1 and second.summary["seed"] == 2
    assert (names(second.findings(new=True)), names(second.findings(new=False))) == ("c", "b")
    assert names(second.summary["fixed"]) == "a"
    assert "No finding matches entries[0] (night::a.default: filed)" in second.summary["notes"][-1]
    assert "1 new, 1 still open, 1 fixed" in (second.out / "summary.md").read_text()

    third = night("bc")
    assert third.status == 0 and not third.summary["fixed"]
    assert (
        json.loads((third.out / "corpus/last-night.jsonl").read_text().partition("\n")[0])["run"][
            "seed"
        ]
        == 3
    )


def test_fuzzing_goes_on_under_a_memory_cap_and_says_what_it_lacks(tmp_path):
    done = subprocess.run(
        [PROGRAM, *map(str, BUILT_IN)],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9,) * 2),
    )
    summary = json.loads((tmp_path / "conform-out/summary.json").read_text())
    assert done.returncode == 0 and summary["ops"][0]["compared"] > 50
    assert "ASan cannot start" in " ".join(summary["notes"])
