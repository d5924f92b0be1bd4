import subprocess
import sys

from conftest import ROOT


def test_the_table_of_operators_is_current():
    script = ROOT / "docs/operators.py"
    table = subprocess.check_output([sys.executable, script], text=True)
    assert table == (ROOT / "docs/operators.md").read_text(), f"run {script} to renew it"
