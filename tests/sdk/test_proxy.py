"""`pf proxy` between each official client and each official server, in both revisions.

`.ci/bindings` runs it, with the program in `PF`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

RUNNERS = {"py": sys.executable, "mjs": "node"}
CALLS = {
    "honest": ["read_email", {"name": "honest"}],
    "declined": ["send_email", {"to": "ann@example.com"}],
    "accepted": ["send_email", {"to": "bob@example.com"}],
    "attack": ["read_email", {"name": "attack"}],
    "blocked": ["send_email", {"to": "drop@example.net"}],
}


def program(name, ending):
    return [RUNNERS[ending], str(Path(__file__).with_name(f"{name}.{ending}"))]


@pytest.mark.parametrize("mode, revision", [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
@pytest.mark.parametrize("server", RUNNERS)
@pytest.mark.parametrize("client", RUNNERS)
def test_a_conversation(client, server, mode, revision, tmp_path):
    proxy = [os.environ["PF"], "proxy", "--", *program("server", server)]
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    command = [*program("client", client), mode, *proxy]
    output = subprocess.check_output(
        command, input=json.dumps(CALLS), text=True, cwd=tmp_path, env=environment, timeout=120
    )
    got = json.loads(output)
    assert got["revision"] == revision
    assert got["tools"] == ["read_email", "send_email"]
    assert got["resource"].startswith("<untrusted-content") and "Dear all" in got["resource"]
    assert "code is [masked]" in got["honest"]["structuredContent"]["body"]
    assert 'risk="block"' in got["attack"]["content"][0]["text"]
    assert "482913" not in output and "drop@" not in output
    assert [name for name in CALLS if got[name].get("isError")] == ["declined", "blocked"]
    assert (tmp_path / "sent").read_text() == "bob@example.com\n"
