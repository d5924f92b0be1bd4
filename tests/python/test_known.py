"""The making of the bundled list."""

import json
import subprocess

from conftest import PYTHON, tensor, write_cases

RULES = [
    {"kind": "^stride$", "needs": "alpha", "fault": "subject", "reason": "why", "untriaged": True}
]
STRIDED = tensor(2, 1, 1, strides=[1, 2, 2])
CALLS = [
    ("aten::rsub.Tensor", {"self": tensor(2, 1), "other": STRIDED, "alpha": 2}),
    ("aten::pixel_unshuffle", {"self": tensor(0, 2, 2), "downscale_factor": 2}),
]


def test_entries_hold_the_calls_of_what_was_seen_and_explained(conform, tmp_path):
    cases = write_cases(tmp_path / "cases", CALLS, kind="stride")
    run = conform("replay", cases, "--subject", "torch-fake", "--known", "none")
    (tmp_path / "rules.json").write_text(json.dumps(RULES))
    command = [PYTHON, "-m", "torch_conform.known", tmp_path / "rules.json", run.out]
    made = subprocess.run(command, capture_output=True, text=True, check=True)
    (entry,) = json.loads(made.stdout)["entries"]
    assert (entry["fault"], entry["reason"], entry["untriaged"]) == ("torch-fake", "why", True)
    assert [one["op"] for one in entry["witnesses"]] == ["aten::rsub.Tensor"]
    assert "no rule for" in made.stderr and "pixel_unshuffle" in made.stderr

    (tmp_path / "known.json").write_text(made.stdout)
    again = conform("replay", cases, "--subject", "torch-fake", "--known", tmp_path / "known.json")
    assert [one["op"] for one in again.findings(known=True)] == ["aten::rsub.Tensor"]
