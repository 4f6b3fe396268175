"""A cluster over TLS, whose worker has a nanny, as `dask worker` starts it."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
import trustme

from findout import FindoutError
from findout.lab.cluster.client import connect
from support import needs
from support.project import wait_until

pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@needs.bubblewrap
def test_trials_run_with_the_certificates_in_dasks_config(project, tmp_path, monkeypatch):
    authority, found = trustme.CA(), tmp_path / "scheduler.json"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    own = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    own.write_to_path(tmp_path / "own.pem")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(tmp_path / "ca.pem"))
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(tmp_path / "own.pem"))
    project.write("large.bin", os.urandom(70_000_000))  # Dask sends it in several frames
    with ExitStack() as running:

        def start(program, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *LOOPBACK]
            running.callback(
                running.enter_context(subprocess.Popen(command, cwd=tmp_path)).terminate
            )

        start("dask_scheduler", "--port", "0", "--protocol", "tls", "--scheduler-file", found)
        wait_until(lambda: json.loads(found.read_text()))
        address = json.loads(found.read_text())["address"]
        start("dask_worker", address, "--nthreads", "1")
        project.configure(research_executor=address)
        plan = project.plan("sh -c 'echo score: $(wc -c < large.bin)'")
        ran = project.cli("research", "--plan", plan, "--no-gates", "--json")
    assert address.startswith("tls://")
    assert ran.json["iterations"][0]["estimate"] == 70_000_000


def test_missing_certificates_are_not_taken_for_a_missing_scheduler():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        pytest.raises(FindoutError, match=r"distributed\.comm\.tls"),
    ):
        connect(f"tls://127.0.0.1:{server.getsockname()[1]}")
