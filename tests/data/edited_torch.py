"""A copy of the PyTorch at hand, made of links, in which some Python files are edited."""

import importlib.util
import subprocess
from pathlib import Path


def edited_torch(folder, edits):
    """Returns the folder, for PYTHONPATH. Each edit replaces the first `old` within `function`."""
    original = Path(importlib.util.find_spec("torch").origin).parent
    subprocess.run(["cp", "-rs", original, folder], check=True)
    for edit in edits:
        path = folder / edit["file"]
        text = path.read_text()
        start = text.index(edit["old"], text.index(f"def {edit['function']}("))
        path.unlink()
        path.write_text(text[:start] + edit["new"] + text[start + len(edit["old"]) :])
    return folder
