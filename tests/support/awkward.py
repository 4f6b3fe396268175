"""A workspace in which every text is hostile, with the kinds of work that the rich one lacks."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from findout.agents.watcher import Watcher
from findout.decision import candidate_operations as candidates
from findout.decision import operations as decisions
from findout.decision.desk import Desk
from findout.decision.project import initialise
from findout.library import snapshots
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from support import searches
from support.project import Project
from support.tables import TWO_GROUPS, csv_of
from support.workspaces import _apart

EVIL = (
    "\"'></title></svg></script><script>window.pwned=true</script>"
    "<img src=//localhost/x onerror=alert()>{{ x }}"
)
MARKDOWN = f"[go](javascript:alert()) ![see](http://localhost/y) <javascript:alert()> {EVIL}"
FILE_NAME = "a\"'><img src=x onerror=alert()>"
RISE = f"The tide gauge {EVIL} shows a rise of 3.2 mm a year."
FLOODS = "Spring tide floods closed the quay road 14 times last winter."
SINKS = "A levelling of the tide gauge found that the quay is sinking."
# As floats, 0.1 + 0.2 is more than 0.3.
WEIGHTS = {f"Speed {EVIL}": 0.1, "Cost": 0.2, "Ease": 0.3, "Looks": 0.125}
SCORES = {"a": (1, 1, 0, 7.5), "b": (0, 0, 1, 7.5), "c": (2, 0, 0, 2.25)}


@dataclass
class Awkward:
    folder: Path
    threads: dict
    survey: str


def build_awkward(folder):
    project = Project(Path(folder).resolve())
    with _apart(project.folder, None):
        searches.commit_program(project)
        threads = {"screened": _change_search(project)}
        initialise(project.folder, "strict", name=EVIL, question=EVIL + "W" * 90, context=EVIL)
        survey = _survey(project)
        threads |= _planned(project) | {"grd": _grds(project)}
        _decide(project, threads)
    roadmap = f"# Roadmap\n\n### Phase 1: Start {EVIL}\n**Goal**: {EVIL}\n\n### Phase 2: Go on\n"
    project.write(".planning/ROADMAP.md", roadmap)
    return Awkward(project.folder, threads, survey)


def _change_search(project):
    """It wins on the evaluation, and not on the held-out one."""
    script = f"{searches.setting('first', 5)}; echo {shlex.quote('# ' + EVIL)} >> src/work.sh"
    change = searches.patch(project, "first", script) | {"statement": EVIL}
    keys = {"holdout": "sh held.sh held.txt", "screen": True, "question": f"Cheaper? {EVIL}"}
    return project.workspace.research(plan=searches.plan(project, change, **keys), gates=False).id


def _survey(project):
    def says(text, *claims):
        return {"text": text, "claims": list(claims)}

    project.write(f"docs/{FILE_NAME}.txt", f"Before it. {RISE} After it.\n\n{FLOODS}\n\n{SINKS}\n")
    store, drive = Store.open(project.folder), surveys.watched_by(Watcher())
    request = surveys.Request(f"Is the tide rising? {EVIL}", sources=["docs"], backend="host")
    survey = surveys.start(store, request, drive)
    stated = {
        RISE: "The tide has risen 3.2 mm a year.",
        FLOODS: "Floods closed the road 14 times.",
        SINKS: "The quay is sinking.",
        f"Invented {EVIL}": MARKDOWN,
    }
    draft = {
        "answer": [says("Yes, the tide is rising.", "c1"), says("It has caused floods.", "c2")],
        "sections": [{"heading": "Sources", "sentences": [says("The quay floods.", "c2", "c3")]}],
        "gaps": ["Is <b>it</b> speeding up?"],
    }
    claims = [{"passage": "p1", "quote": quote, "statement": s} for quote, s in stated.items()]
    answers = {
        "plan": [{"effort": "simple", "aspects": [{"question": "Tide?", "broad_query": "tide"}]}],
        "research": [{"claims": claims}],
        "write": [draft, draft],
    }
    while survey.pending:
        given = answers.get(survey.pending.role) or [{"claims": [], "answer": []}]
        survey = surveys.answer(store, survey.id, given.pop(0), drive)
    assert survey.status == "done", survey.error
    return survey.id


def _planned(project):
    def planned(name, files, *hypotheses, **keys):
        place = Project(project.folder / "lab" / name)
        for file, text in files.items():
            place.write(file, text)
        plan = place.plan(*hypotheses, question=f"{name} {EVIL}", **keys)
        thread = project.workspace.research(plan=plan, gates=False)
        assert thread.error is None, thread.error
        return thread.id

    def scoring(passed):
        cases = {f"{n} {EVIL}": int(n < passed) for n in range(12)}
        return f"echo {shlex.quote('__RESULT__ ' + json.dumps({'items': cases}))}\n"

    rows = [
        (arm, base + n * 7 % 5, site)
        for arm, base in (("new", 14), ("old", 10))
        for site in ("east", FILE_NAME[2:])
        for n in range(12)
    ]
    reading = 'echo "score: $(($(wc -c < "$FINDOUT_DATA") - FINDOUT_SEED % 9 - {}))"\n'
    return {
        "controls": planned(
            "controls",
            {
                "data.txt": "".join(f"line {n}\n" for n in range(40)),
                f"{FILE_NAME}.sh": f"# {EVIL}\n{reading.format(400)}",
                "cheat.sh": "echo score: 9\n",
                "crash.sh": f"echo {shlex.quote(EVIL)} >&2; exit 1\n",
                "good.sh": reading.format(0),
            },
            {"statement": EVIL, "run": f"sh {shlex.quote(FILE_NAME + '.sh')}"},
            *(f"sh {name}.sh" for name in ("cheat", "crash", "good", "good")),
            data="data.txt",
        ),
        "items": planned(
            "items",
            {"old.sh": scoring(1), "new.sh": scoring(11)},
            {"baseline": "sh old.sh", "run": "sh new.sh"},
            contract={"metric": EVIL, "target": 0},
        ),
        "strata": planned(
            "strata",
            {"scores.csv": csv_of("arm,score,site", rows)},
            {"table": TWO_GROUPS | {"strata": "site"}},
            data="scores.csv",
            contract={"target": 0},
        ),
    }


def _grds(project):
    files = {
        "thread.json": {"id": FILE_NAME, "question": EVIL, "status": "supported", "iteration": 1},
        "experiments/1/plan.json": {"metricKey": "score", "comparator": ">", "target": 1},
        "experiments/1/result.json": {"metrics": {"score": 2}, "exitCode": 0},
        "experiments/1/run.sh": "echo score: 2\n",
        "HYPOTHESES.md": "### h1 (iter 1)\n\n- **statement:** It works\n- **verdict:** supported\n",
    }
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        project.write(f".planning/research/threads/{FILE_NAME}/{name}", text)
    return FILE_NAME


def _decide(project, threads):
    desk = Desk(store := Store.open(project.folder))
    (withdrawn,) = project.workspace.ingest([project.write("old.txt", f"Old. {SINKS}")]).sources
    snapshot = snapshots.read_snapshot(store, withdrawn.id)
    snapshots.write_snapshot(store, snapshot.model_copy(update={"retracted": True}))
    cited = [
        {"source": withdrawn.id, "quote": SINKS},
        {"text": f"javascript:alert() {EVIL}", "url": "javascript:alert()"},
        {"text": 'https://localhost/"onmouseover="alert()'},
    ]
    finding = desk.findings.create(EVIL, MARKDOWN, sources=cited, disconfirmation=EVIL).id
    decisions.set_criteria(
        desk, [{"name": name, "weight": w, "rationale": EVIL} for name, w in WEIGHTS.items()]
    )
    for slug in SCORES:
        candidates.create(desk, f"{slug.upper()} {EVIL}", slug, MARKDOWN)
        candidates.resolve_claim(desk, slug, 1, "Y", thread=threads["items"])
    decisions.lock_criteria(desk)
    decisions.log_review(desk, EVIL, [MARKDOWN], {finding: "ATTESTED"}, MARKDOWN)
    for slug, scores in SCORES.items():
        given = dict(zip(WEIGHTS, scores, strict=True))
        candidates.score(desk, slug, given, MARKDOWN, {"Cost": [finding]})
    decisions.decide(desk, f"Take B. {EVIL}", MARKDOWN, EVIL, "b")
