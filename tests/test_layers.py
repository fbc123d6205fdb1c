"""Runs the import contracts in pyproject.toml."""

import subprocess
import sys
from pathlib import Path

from mpaa_core.paths import ROOT


def test_import_contracts_hold():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
