import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from evobrain.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """Files written by others, which the project may not carry."""
    if "EVOBRAIN_DATA" not in os.environ:
        pytest.skip("EVOBRAIN_DATA is not set")
    return Path(os.environ["EVOBRAIN_DATA"])


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `evobrain ...` in an empty folder, and insist on the exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if status == 2:
            assert not result.stdout
            return result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run
