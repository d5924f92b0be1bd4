import contextlib
import importlib.util
import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/conform"
DATA = ROOT / "tests/data"
PYTHON = os.environ.get("CONFORM_PYTHON", sys.executable)
PLANTED = ("--import", DATA / "planted_ops.py", "--subject", "torch-fake")


SHIFTY = ("--import", DATA / "shifty_ops.py")


def tensor(*sizes, dtype="float32", **rest):
    return {"dtype": dtype, "sizes": sizes, **rest}


def write_cases(folder, calls, **rest):
    folder.mkdir(exist_ok=True)
    for number, (op, args) in enumerate(calls):
        case = {"format": 1, "op": op if "." in op else f"{op}.default", "args": args, **rest}
        (folder / f"{number:04}.json").write_text(json.dumps(case))
    return folder


def run_scripts(scripts, python=PYTHON):
    """The exit status and the output of each."""
    command = [python, DATA / "run_scripts.py", *scripts]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def cpp_library(source, library):
    torch = Path(importlib.util.find_spec("torch").origin).parent
    roots = [torch, *(parent for parent in torch.parents if (parent / "conda-meta").exists())]
    flags = [flag for root in roots for flag in (f"-I{root}/include", f"-L{root}/lib")]
    compiler = ["g++", "-std=c++20", "-shared", "-fPIC", "-x", "c++", source]
    subprocess.run([*compiler, *flags, "-o", library, "-ltorch_cpu", "-lc10"], check=True)
    return library


def interpreter_with(folder, **environment):
    """Another build, as far as the program can tell."""
    settings = " ".join(f"{key}={shlex.quote(str(value))}" for key, value in environment.items())
    path = folder / f"python-{uuid.uuid4().hex[:8]}"
    path.write_text(f'#!/bin/sh\n{settings} exec {shlex.quote(PYTHON)} "$@"\n')
    path.chmod(0o755)
    return path


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def findings(self, **wanted):
        every = self.summary["findings"]
        return [one for one in every if all(one[key] == value for key, value in wanted.items())]

    def entry(self, op, **wanted):
        wanted["op"] = op if "." in op else f"{op}.default"
        (found,) = (one for one in self.summary["ops"] if wanted.items() <= one.items())
        return found

    def case(self, finding):
        return json.loads((self.out / finding["case"]).read_text())

    def repro(self, finding, python=PYTHON):
        return subprocess.run([python, self.out / finding["repro"]], capture_output=True, text=True)


@pytest.fixture(scope="session")
def warm_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    script, address = DATA / "warm_python.py", folder / "socket"
    command = shlex.join([PYTHON, str(script), str(address)])
    (folder / "python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (folder / "python").chmod(0o755)
    with subprocess.Popen([PYTHON, script, "serve", address], stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() == b"ready\n"
        yield folder / "python"
        server.kill()


@pytest.fixture(scope="session")
def conform(tmp_path_factory, warm_python):
    """Runs the program in a folder of its own, where its results go too."""

    def run(*arguments, folder=None, **environment):
        counts_at_import = any(
            key.startswith(("PYTHONPATH", "TORCH", "PATH")) for key in environment
        )
        python = PYTHON if counts_at_import else str(warm_python)
        folder = folder or tmp_path_factory.mktemp("run")
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"CONFORM_PYTHON": python} | environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        return Run(done.returncode, done.stdout, done.stderr, folder / "conform-out")

    return run


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Processes:
    """Those that a test has started, and all that these have, known by a mark that they inherit."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, *command, **options):
        mark = uuid.uuid4().hex
        with open(self.folder / f"{mark}.log", "w") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                env=os.environ | {"CONFORM_PYTHON": PYTHON, "TEST_MARK": mark},
                stdout=log,
                stderr=log,
                **options,
            )
        process.mark, process.log = mark, self.folder / f"{mark}.log"
        self.started.append(process)
        return process

    def family_of(self, process):
        members = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if process.mark.encode() in path.read_bytes():
                    members.append(int(path.parent.name))
        return members


@pytest.fixture
def processes(tmp_path):
    yield (all_started := Processes(tmp_path))
    for process in all_started.started:
        process.kill()
        process.wait()
