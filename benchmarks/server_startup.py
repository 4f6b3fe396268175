"""From starting `findout mcp` to its first tools/list, beside an empty server on the same SDK."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 30
TARGET = 1.15
EMPTY = "from mcp.server import MCPServer; MCPServer('empty').run()"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def first_list(folder: str, *argv: object) -> tuple[float, bytes]:
    started = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, argv)), cwd=folder, bufsize=-1, **pipes) as server:

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        send(id=1, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        reply = server.stdout.readline()
        took = time.perf_counter() - started
        server.kill()
    return took * 1000, reply


def main() -> int:
    findout = Path(sys.executable).with_name("findout")
    with tempfile.TemporaryDirectory() as folder:
        programs = [(findout, "-C", folder, "mcp"), (sys.executable, "-c", EMPTY)]
        rounds = [[first_list(folder, *argv) for argv in programs] for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(each[at][0] for each in rounds) for at in (0, 1))
    reply = rounds[0][0][1]
    tools = len(json.loads(reply)["result"]["tools"])
    print(f"findout mcp: {ours:.0f} ms, for {tools} tools in {len(reply):,} bytes.")
    print(f"An empty server: {theirs:.0f} ms.")
    verdict = "met" if ours <= TARGET * theirs else "MISSED"
    print(f"Target {verdict}: {ours / theirs:.2f} times, of at most {TARGET}.")
    return int(ours > TARGET * theirs)


if __name__ == "__main__":
    sys.exit(main())
