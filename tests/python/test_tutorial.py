"""docs/tutorial.md, as it is printed."""

import os
import re
import subprocess
from pathlib import Path

from conftest import PROGRAM, PYTHON, ROOT

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def test_its_files_and_commands_give_what_it_shows(tmp_path):
    path = os.pathsep.join([str(PROGRAM.parent), str(Path(PYTHON).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "CONFORM_PYTHON": PYTHON}
    statuses = []
    for language, name, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        first, *rest = text.splitlines()
        if language == "python":
            (tmp_path / name).write_text(text)
        elif language == "diff":
            source = (tmp_path / name).read_text()
            assert first[1:] in source
            (tmp_path / name).write_text(source.replace(first[1:], rest[0][1:]))
        else:
            command = ["bash", "-c", first.removeprefix("$ ")]
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert all(line in done.stdout for line in rest), done.stdout + done.stderr
            statuses.append(done.returncode)
    assert statuses == [1, 1, 0, 0]
