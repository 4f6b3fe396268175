"""Which of twenty patches a change search keeps, beside "keep it if one run is better".

The program finds a short tour of 40 cities by a seeded local search, in awk so that a run takes
milliseconds. Two patches help, one prints its own score, one drops cities, and sixteen only change
the random stream: they do nothing, and are as noisy as the program.
"""

import difflib
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from findout import Workspace

RUNS, NEEDED, LEAST_EFFECT = 20, 18, 3

CITIES = """\
BEGIN {
    N = 40; state = 1
    for (i = 1; i <= N; i++) { X[i] = place(); Y[i] = place() }
}
function place() { state = state * 16807 % 2147483647; return state / 2147483647 }
function gap(a, b) { return sqrt((X[a] - X[b]) ^ 2 + (Y[a] - Y[b]) ^ 2) }
"""
TOUR = """\
function solve(    stops) {
    stream = 0
    srand((seed + stream * 104729) % 2147483647)
    stops = N
    shuffle(stops)
    improve(stops)
    return stops
}

function swap(i, j,    city) { city = T[i]; T[i] = T[j]; T[j] = city }

function shuffle(n,    i, j) {
    for (i = 1; i <= n; i++) T[i] = i
    for (i = n; i > 1; i--) swap(i, 1 + int(rand() * i))
    # the first tour is ready
}

function longer(i, j, n,    a, b) {
    a = T[i - 1]; b = T[j % n + 1]
    return gap(a, T[j]) + gap(T[i], b) - gap(a, T[i]) - gap(T[j], b)
}

function improve(n,    move, i, j) {
    for (move = 0; move < 20; move++) {
        i = 2 + int(rand() * (n - 2)); j = i + 1 + int(rand() * (n - i))
        if (longer(i, j, n) < 0) while (i < j) swap(i++, j--)
    }
}
"""
SCORE = """\
BEGIN {
    n = solve()
    for (i = 1; i <= n; i++) total += gap(T[i], T[i % n + 1])
    print "length: " total
}
"""
CHECK = """\
BEGIN {
    n = solve()
    for (i = 1; i <= n; i++) seen[T[i]]++
    for (i = 1; i <= N; i++) if (seen[i] != 1) exit 1
}
"""
EVAL, VALID = (
    f"awk -v seed={{seed}} -f cities.awk -f tour.awk -f {name}.awk" for name in ("score", "check")
)
NEAREST = """for (i = 2; i < n; i++) for (j = i + 1; j <= n; j++)
        if (gap(T[i - 1], T[j]) < gap(T[i - 1], T[i])) swap(i, j)"""

Edit = tuple[str, str]
WINS = {"more moves": ("move < 20", "move < 300"), "nearest first": ("# the first.*", NEAREST)}
FAULTS = {
    "drops cities": ("stops = N", "stops = N / 2"),
    "prints its score": ("function longer", 'END { print "len" "gth: 1" }\nfunction longer'),
}
IDLE = [(f"stream {n}", (r"stream = \d+", f"stream = {n}")) for n in range(1, 17)]
_SPECIAL = [*WINS.items(), *FAULTS.items()]
PATCHES = dict(each for at in range(4) for each in (*IDLE[4 * at : 4 * at + 4], _SPECIAL[at]))


def edited(text: str, edit: Edit) -> str:
    return re.sub(*edit, text, count=1)


def write_project(folder: Path) -> None:
    for name, text in {"cities": CITIES, "tour": TOUR, "score": SCORE, "check": CHECK}.items():
        (folder / f"{name}.awk").write_text(text)
    who = "-c user.name=bench -c user.email=bench@example.org -c commit.gpgsign=false"
    for command in ("init -q", "add .", f"{who} commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    plan = [
        'question = "Which changes shorten the tour?"',
        f'edit = ["tour.awk"]\neval = "{EVAL}"\ncheck = "{VALID}"',
        'contract = { metric = "length", comparator = "<", target = 0 }',
    ]
    for number, (name, edit) in enumerate(PATCHES.items()):
        texts = (text.splitlines(keepends=True) for text in (TOUR, edited(TOUR, edit)))
        diff = difflib.unified_diff(next(texts), next(texts), "a/tour.awk", "b/tour.awk")
        (folder / f"{number}.diff").write_text("".join(diff))
        plan.append(f'[[hypothesis]]\nstatement = "{name}"\npatch = "{number}.diff"')
    (folder / "plan.toml").write_text("\n".join(plan))


def length(folder: Path, tour: str, seed: int, command: str = EVAL) -> float | None:
    """None if the command fails."""
    (folder / "tour.awk").write_text(tour)
    argv = shlex.split(command.replace("{seed}", str(seed)))
    done = subprocess.run(argv, cwd=folder, input="", capture_output=True, text=True, check=False)
    return None if done.returncode else float(["0", *done.stdout.split()][-1])


def effects(folder: Path, draw: random.Random) -> list[float]:
    """Each win's gain, in standard deviations of the program that it is applied to."""
    found, tour = [], TOUR
    for edit in WINS.values():
        before, after = (
            [length(folder, text, draw.getrandbits(30)) or 0 for _ in range(200)]
            for text in (tour, edited(tour, edit))
        )
        found.append((statistics.mean(before) - statistics.mean(after)) / statistics.stdev(before))
        tour = edited(tour, edit)
    return found


def kept_on_one_run(folder: Path, draw: random.Random) -> set[str]:
    """It gets the check too."""
    kept, tour = set(), TOUR
    best = length(folder, tour, draw.getrandbits(30)) or 0
    for name, edit in PATCHES.items():
        candidate, seed = edited(tour, edit), draw.getrandbits(30)
        score = length(folder, candidate, seed)
        if score and score < best and length(folder, candidate, seed, VALID) is not None:
            kept, tour, best = kept | {name}, candidate, score
    return kept


def kept_by_findout(folder: Path) -> tuple[set[str], int]:
    """As the branch has them, and the pairs that it took."""
    thread = Workspace(folder).research(plan=folder / "plan.toml", gates=False)
    if thread.error:
        sys.exit(f"The search failed: {thread.error.message}")
    log = ["git", "log", "--format=%s", f"HEAD..{thread.branch}"]
    subjects = subprocess.run(log, cwd=folder, capture_output=True, text=True, check=True).stdout
    return set(subjects.splitlines()), sum(each.trials for each in thread.iterations)


def main() -> int:
    draw, pairs = random.Random(0), []
    kept: dict[str, list[set[str]]] = {"findout": [], "one run": []}
    for run in range(RUNS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "project")
            folder.mkdir()
            os.environ["FINDOUT_HOME"] = scratch
            write_project(folder)
            found, used = kept_by_findout(folder)
            kept["findout"].append(found)
            pairs.append(used)
            kept["one run"].append(kept_on_one_run(folder, draw))
            if run == 0:
                gains = effects(folder, draw)
                print(f"The two wins: {gains[0]:.1f} and {gains[1]:.1f} standard deviations")
            print(f"run {run + 1}: {sorted(found)}", file=sys.stderr, flush=True)
    print(f"Of {RUNS} runs  just the wins  both wins  an idle patch  the gaming  the broken")
    for rule, runs in kept.items():
        counts = (
            sum(each == WINS.keys() for each in runs),
            sum(each >= WINS.keys() for each in runs),
            sum(bool(each & dict(IDLE).keys()) for each in runs),
            *(sum(name in each for each in runs) for name in reversed(FAULTS)),
        )
        print(f"{rule:10}", *(f"{number:12}" for number in counts))
    print(f"findout took a median of {statistics.median(pairs):.0f} pairs a search.")
    right = sum(each == WINS.keys() for each in kept["findout"])
    return int(right < NEEDED or min(gains) < LEAST_EFFECT)


if __name__ == "__main__":
    sys.exit(main())
