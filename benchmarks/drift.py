"""Whether the drift score tells work on its goal from work off it, beside GRD's formula."""

import sys
import tempfile
import tomllib
from pathlib import Path

from findout.project.files.pages import bulleted
from findout.project.files.plan import plan_text
from findout.project.files.roadmap import Phase
from findout.project.files.roadmap_writing import roadmap_text
from findout.project.monitoring.drift import Drifted, drift
from findout.store.files import write_atomic
from findout.store.workspace import Store


def scored(case: dict, side: str) -> Drifted:
    phase = "milestones/v1/phases/01-work"
    files = {
        "PROJECT.md": f"# Example\n\n## What This Is\n\n{case['project']}\n",
        "ROADMAP.md": roadmap_text("Example", "v1", [Phase("1", case["name"], case["goal"])]),
        f"{phase}/01-01-PLAN.md": plan_text({"plan": "01"}, case[f"{side}_plan"], []),
        f"{phase}/01-01-SUMMARY.md": f"## Accomplishments\n\n{bulleted(case[side])}\n",
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            write_atomic(Path(folder, ".planning", name), text)
        return drift(Store.open(folder))


def main() -> int:
    cases = tomllib.loads(Path(__file__).with_name("drift_cases.toml").read_text("utf-8"))["phase"]
    on, off = ([scored(case, side) for case in cases] for side in ("on", "off"))
    wrong = {}
    for name, pick in (("findout", lambda each: each), ("GRD's formula", lambda each: each.grd)):
        alarms, caught = (sum(pick(each).exceeded for each in side) for side in (on, off))
        wrong[name] = alarms + len(off) - caught
        print(f"{name}: flags {alarms} of {len(on)} on goal, {caught} of {len(off)} off goal.")
    for case, good, bad in zip(cases, on, off, strict=True):
        if "-v" in sys.argv or good.exceeded or not bad.exceeded:
            print(f"  {case['name']}: {good.weighted} on goal, {bad.weighted} off goal")
    met = wrong["findout"] < wrong["GRD's formula"]
    print(f"Target {'met' if met else 'MISSED'}: fewer mistakes than GRD's formula.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
