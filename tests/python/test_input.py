"""Files as people save and type them, and files that no one should."""

import json
import os
import resource
import subprocess

import pytest
from conftest import PROGRAM

CLEAN = """{"format": 1, "op": "aten::add.Tensor", "kind": "value",
 "args": {"self": {"dtype": "float16", "sizes": [2], "values": [1.5, {"float": "nan"}]},
          "other": {"dtype": "float16", "sizes": [2]}}}
"""
TYPED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF and blank lines": CLEAN.replace("\n", "\r\n\r\n"),
    "comments": "// mine\n" + CLEAN.replace("\n", " # more\n").replace("1,", "1, /* one */"),
    "trailing commas": CLEAN.replace("[2]", "[2,],", 2).replace("],,", "],"),
    "dtype names": CLEAN.replace("float16", "torch.half", 1).replace("float16", "Float16"),
    "shape": CLEAN.replace("sizes", "shape"),
    "bare NaN": CLEAN.replace('{"float": "nan"}', "NaN"),
    "Markdown fence": f"```json\n{CLEAN}```\n",
}


def with_self(**tensor):
    case = json.loads(CLEAN)
    case["args"]["self"] = {"dtype": "float32"} | tensor
    return json.dumps(case)


REFUSED = {
    "limit of 64 MiB": lambda: " " * (65 << 20),
    "nest": lambda: "[" * 1_000_000,
    "values": lambda: "[" + "0," * 20_000_000 + "0]",
    "more than 64 dimensions": lambda: with_self(sizes=[1] * 65),
    "whole numbers from 0": lambda: with_self(sizes=[-1]),
    "overflow 64 bits": lambda: with_self(sizes=[1 << 40, 1 << 40]),
    "'strides' takes whole numbers from 0": lambda: with_self(sizes=[2], strides=[-1]),
    "no tensor of more than": lambda: with_self(sizes=[2], strides=[1 << 40]),
    "args.self: unknown key 'stries'": lambda: with_self(sizes=[2], stries=[1]),
    "upgrade conform": lambda: CLEAN.replace('"format": 1', '"format": 2'),
}


@pytest.mark.parametrize("form", TYPED)
def test_a_typed_case_is_the_clean_one(conform, tmp_path, form):
    clean, typed = tmp_path / "clean.json", tmp_path / "tapé à la main.json"
    clean.write_text(CLEAN)
    typed.write_bytes(TYPED[form] if isinstance(TYPED[form], bytes) else TYPED[form].encode())
    expected = conform("export", clean, "--no-torch").stdout
    assert 'values=[1.5, float("nan")]' in expected
    assert conform("export", typed, "--no-torch").stdout == expected


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_beyond_a_limit_is_refused_within_2_gb(tmp_path, cause):
    (tmp_path / "case.json").write_text(REFUSED[cause]())
    done = subprocess.run(
        [PROGRAM, "replay", "case.json", "--no-torch"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and cause in done.stderr


def test_a_bad_file_in_a_corpus_is_reported_and_the_rest_run(conform, tmp_path):
    (tmp_path / "good.json").write_text(CLEAN)
    (tmp_path / "bad.json").write_text("{")
    os.mkfifo(tmp_path / "pipe.json")
    run = conform("--corpus", tmp_path, "--no-torch", "--cases", 5)
    assert run.status == 2 and "bad.json" in run.stderr
    assert run.summary["ops"][0]["cases"] == 5


def test_a_list_of_operators_may_be_pasted_from_code(conform, tmp_path):
    (tmp_path / "ops.txt").write_text(
        '```\n"aten.mm.default", `rsub.Tensor`,  // two\n- relu.default\n```'
    )
    assert (
        len(conform("list", "--no-torch", "--op", f"@{tmp_path}/ops.txt").stdout.splitlines()) == 3
    )
