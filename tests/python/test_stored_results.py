"""Commands on results that are there already. They need no PyTorch."""

import json
import tarfile

import pytest
from conftest import DATA

JOURNAL = DATA / "formats/run-1.jsonl"


@pytest.fixture
def results(conform):
    return conform("report", JOURNAL)


def edited(tmp_path, edit):
    lines = [json.loads(line) for line in JOURNAL.read_text().splitlines()]
    edit(lines)
    (tmp_path / "edited.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "edited.jsonl"


def test_the_frozen_journal_opens_whole(results):
    assert results.status == 1 and results.summary["versions"]["torch"] == "2.14.1"
    assert "966991ed" in [finding["id"] for finding in results.findings(kind="stride")]
    assert (results.out / "run.jsonl").read_text().splitlines()[
        1:
    ] == JOURNAL.read_text().splitlines()[1:]


def test_two_versions_are_compared_and_never_merged(conform, tmp_path, results):
    def as_older_and_without_strides(lines):
        lines[0]["run"]["versions"]["torch"] = "2.5.1"
        for task in (line["task"] for line in lines[1:]):
            task["findings"] = [one for one in task["findings"] if one["kind"] != "stride"]

    older = edited(tmp_path, as_older_and_without_strides)
    strides = {finding["id"] for finding in results.findings(kind="stride")}
    upgrade = conform("report", JOURNAL, "--against", older)
    assert upgrade.status == 1 and {one["id"] for one in upgrade.findings(new=True)} == strides
    downgrade = conform("report", older, "--against", JOURNAL)
    assert downgrade.status == 0 and not downgrade.summary["fixed"]  # since it has run nothing
    assert {one["id"] for one in downgrade.summary["unchecked"]} == strides
    assert "--against" in conform("report", older, JOURNAL).stderr


def test_what_was_not_run_is_not_called_fixed(conform, results):
    other = conform("--op", "mm", "--no-torch", "--cases", 5, "--against", results.out).summary
    assert other["fixed"] == [] and len(other["unchecked"]) == len(results.findings())


def test_a_newer_format_asks_for_an_upgrade(conform, tmp_path):
    run = conform("report", edited(tmp_path, lambda lines: lines[0].update(format=2)))
    assert run.status == 2 and "upgrade conform" in run.stderr


def test_accepting_keeps_the_users_comments_and_makes_the_run_pass(conform, tmp_path, results):
    known = tmp_path / "known.json"
    mine = '{"id": "0badc0de", "reason": "mine"}, // why [\n]}'
    known.write_text('// see [1]\n{"format": 1, "entries": [' + mine)
    accept = ("accept", results.out, "--known", known, "--reason", 'a "quoted" one')
    assert conform(*accept).status == 0
    assert known.read_text().startswith("// see [1]") and known.read_text().endswith(mine)
    assert conform("report", results.out, "--known", known, "--fail-on", "low").status == 0
    assert "Added 0" in conform(*accept).stdout
    assert "has no finding 'nope'" in conform(*accept, "nope").stderr


def test_a_finding_is_packed(conform, tmp_path, results):
    assert conform("pack", results.out / "findings/966991ed", folder=tmp_path).status == 0
    with tarfile.open(tmp_path / "conform-966991ed.tar.gz") as archive:
        assert sorted(archive.getnames())[1:] == [
            f"conform-966991ed/{name}" for name in ("bug.md", "case.json", "repro.py")
        ]


def test_a_users_file_where_a_finding_would_go_is_not_overwritten(conform, tmp_path):
    mine = tmp_path / "conform-out/findings/966991ed/case.json"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    run = conform("report", JOURNAL, folder=tmp_path)
    assert run.status == 2 and "not written by conform" in run.stderr
    assert mine.read_text() == "mine"
