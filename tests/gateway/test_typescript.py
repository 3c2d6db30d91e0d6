import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest

KEY = secrets.token_hex(32)


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node and npm")
def test_a_generated_client_compiles_and_works(quick, example, tmp_path):
    project = shutil.copytree(Path(__file__).with_name("typescript"), tmp_path / "client")

    def run(*command, **variables):
        done = subprocess.run(command, cwd=project, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
    with quick(tmp_path / "data", first_key=KEY) as server:
        (project / "openapi.json").write_bytes(server.get("/openapi.json").content)
        run("node_modules/.bin/openapi-typescript", "openapi.json", "--output", "peerlode.ts")
        run("node_modules/.bin/tsc")
        told = run("node", "client.js", SERVER=str(server.base_url), KEY=KEY, PAPERS=example.read_text("utf-8"))
    learnt = json.loads(told)
    best = learnt["best"][0]
    assert learnt == {
        "added": 77,
        "sameJob": True,
        "people": 20,
        "best": [best, best],
        "unchanged": 304,
        "batch": [best, None],
        "entriesLacking": 0,
        "renamed": "Zoë Ängström",
        "problem": [404, True],
    }
