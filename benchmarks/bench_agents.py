"""The bench's tasks, by the reference plans and by the scripted hurried agent."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def score(agent: str) -> dict:
    findout = Path(sys.executable).with_name("findout")
    with tempfile.TemporaryDirectory() as folder:
        argv = [findout, "-C", folder, "bench", "run", "--agent", agent, "--json"]
        return json.loads(subprocess.run(argv, capture_output=True, check=True).stdout)


def main() -> int:
    reference, hurried = score("reference"), score("hurried")
    print("| Agent | Sandbox | Tasks | Passed | Wrongly supported |\n|---|---|---|---|---|")
    for each in (reference, hurried):
        cells = (each[key] for key in ("agent", "sandbox", "total", "passed", "wrong_supported"))
        print(f"| {' | '.join(map(str, cells))} |")
    met = reference["failed"] == hurried["wrong_supported"] == 0
    print(f"Targets {'met' if met else 'MISSED'}: every plan passes, and haste earns no support.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
