import json

import pytest

from mpaa_core.commands.cli import main


@pytest.fixture
def run_json(capsys):
    """Run a command with --json, check its exit status, and return the printed objects."""

    def run_command(*arguments, status=0):
        assert main([*map(str, arguments), "--json"]) == status
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run_command
