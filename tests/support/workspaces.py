"""One honest workspace with every kind of work in it, made through the product with no key."""

import os
import subprocess
import tempfile
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch as patched

from findout.agents.watcher import Watcher
from findout.decision import candidate_operations as candidates
from findout.decision import operations as decisions
from findout.decision.desk import Desk
from findout.decision.project import initialise
from findout.library.attestations import attest
from findout.research.attendant import Attendant
from findout.research.paper import operations as papers
from findout.research.portfolio.operations import run_portfolio
from findout.research.synthesis.run import synthesize
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from findout.survey.sessions.operations import Sessions
from support import searches
from support.answers import script
from support.documents import page, pdf
from support.project import Project
from support.site import serve_site
from support.tables import TWO_GROUPS, csv_of

QUOTES = {
    "notes": "The ring queue held 4,200 messages a second through the whole night.",
    "paper": "In our trial the ring queue sustained 4,200 messages a second.",
    "page": "The list queue dropped 3.5% of its messages under the same load.",
    "supplied": "Operators restarted the list queue 12 times in the first month.",
    "attested": "The ring queue needs 64 MB of memory at its default size.",
}
_FILLER = "These notes describe how two message queues behaved in a long trial under load. "


@dataclass
class Rich:
    """Ids, by what each is an example of."""

    folder: Path
    sources: dict
    findings: dict
    threads: dict
    survey: str
    session: str
    synthesis: str

    @property
    def store(self):
        return Store.open(self.folder)


def build_rich(folder, site=None):
    """A git repository with everything committed. It needs no fixture, so a module can share it:
    copy it (`shutil.copytree`) before changing it. Without `site`, its page is gone afterwards."""
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    project = Project(folder)
    with _apart(folder, site) as site:
        searches.commit_program(project)
        patches = _patches(project)
        initialise(
            folder, "strict", name="Queues", question="Which queue do we use?", context="Ours."
        )
        sources = _sources(project, site)
        store = Store.open(folder)
        synthesis = synthesize(store, "ring queue messages", Attendant())
        survey = _survey(store)
        threads = _threads(project, patches)
        desk = Desk(store)
        findings = _findings(desk, sources, threads)
        session = _session(store, sources)
        _decide(desk, findings, threads)
        papers.report(store, threads["compare"])
        run_portfolio(store)
    for name in ("script.json", "asked.jsonl"):
        (folder / ".planning" / name).unlink()
    searches.git(project, "add", "-A")
    searches.git(project, "commit", "-qm", "Research")
    return Rich(folder, sources, findings, threads, survey, session, synthesis.id)


def clone(folder, into, *settings):
    """`settings` are such as `core.autocrlf=true`."""
    options = [word for each in settings for word in ("-c", each)]
    subprocess.run(["git", "clone", "-q", *options, str(folder), str(into)], check=True)
    return Path(into)


@contextmanager
def _apart(folder, site):
    with tempfile.TemporaryDirectory() as home, serve_site() as own, chdir(folder):
        site = site or own
        kept = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        ours = {
            "FINDOUT_HOME": home,
            "FINDOUT_AGENT_PATH": home,
            "FINDOUT_SEARCH": "library",
            "FINDOUT_ALLOW_HOSTS": site.authority,
        }
        with patched.dict(os.environ, kept | ours, clear=True):
            yield site


def web_page(quote=QUOTES["page"]):
    return page(f"<p>{_FILLER * 2}</p><p>{quote} It recovered by morning.</p>", title="Under load")


def _sources(project, site):
    def read(given, **origin):
        (source,) = project.workspace.ingest([given], **origin).sources
        return source.id

    paper = pdf(["# Queues compared", _FILLER], [_FILLER, QUOTES["paper"]], title="Queues compared")
    found = {
        "notes": read(project.write("docs/notes.md", f"# Night notes\n\n{QUOTES['notes']}\n")),
        "paper": read(project.write("docs/paper.pdf", paper)),
        "page": read(site.add("/load", web_page())),
    }
    for name in ("supplied", "attested"):
        copy = project.write(f"copies/{name}.txt", f"{_FILLER}\n\n{QUOTES[name]}\n")
        found[name] = read(copy, origin=f"https://{name}.example/report")
    attest(Store.open(project.folder), found["attested"], "The operator", at_terminal=True)
    return found


def _survey(store):
    drive, question = surveys.watched_by(Watcher()), "How many messages does the ring queue hold?"
    request = surveys.Request(question, sources=["docs/notes.md"], backend="host")
    survey = surveys.start(store, request, drive)
    statement = "The ring queue held 4,200 messages a second."
    claims = [
        {"passage": "p1", "quote": QUOTES["notes"], "statement": statement},
        {"passage": "p1", "quote": "It never lost 1 message.", "statement": "It loses nothing."},
    ]
    aspects = [{"question": question, "broad_query": "ring queue"}]
    answers = {
        "plan": [{"effort": "simple", "aspects": aspects}],
        "research": [{"claims": claims}],
        "write": [{"answer": [{"text": "It held 4,200 messages a second.", "claims": ["c1"]}]}],
    }
    while survey.pending:
        given = answers.get(survey.pending.role) or [{"claims": [], "answer": []}]
        survey = surveys.answer(store, survey.id, given.pop(0), drive)
    assert survey.status == "done", survey.error
    return survey.id


def _patches(project):
    changes = {"Halve the first cost": ("first", 5), "Raise the second cost": ("second", 11)}
    return [
        searches.patch(project, name, searches.setting(name, value)) | {"statement": statement}
        for statement, (name, value) in changes.items()
    ]


def _threads(project, patches):
    def planned(name, *hypotheses, files=(), gates=False, **keys):
        place = Project(project.folder / "lab" / name)
        for file, text in dict(files).items():
            place.write(file, text)
        thread = project.workspace.research(plan=place.plan(*hypotheses, **keys), gates=gates)
        assert thread.error is None, thread.error
        return thread.id

    def costing(base):
        return f'echo "sent: 100"\necho "latency: {base}.$((FINDOUT_SEED % 89 + 10))"\n'

    search = searches.plan(project, *patches, question="What makes the program cheaper?")
    found = {"change": project.workspace.research(plan=search, gates=False).id}
    found["measure"] = planned(
        "measure",
        {"statement": "The list queue answers within 5 ms", "run": "sh list.sh"},
        files={"list.sh": costing(9)},
        question="Does the list queue answer within 5 ms?",
        contract={"metric": "latency", "comparator": "<", "target": 5},
    )
    found["compare"] = planned(
        "compare",
        *(
            {"statement": f"The {name} queue is faster", "run": f"sh {name}.sh"}
            | {"baseline": "sh list.sh"}
            for name in ("heap", "ring")
        ),
        files={"list.sh": costing(9), "heap.sh": costing(12), "ring.sh": costing(4)},
        question="Which queue cuts latency by 30%?",
        contract={"metric": "latency", "comparator": "<", "target": 0.7, "effect": "ratio"}
        | {"same": ["sent"]},
    )
    rows = [(arm, base + n * 7 % 5) for arm, base in (("new", 14), ("old", 10)) for n in range(30)]
    found["table"] = planned(
        "table",
        {"statement": "Operators score the new queue higher", "table": TWO_GROUPS},
        files={"scores.csv": csv_of("arm,score", rows)},
        question="Do operators prefer the new queue?",
        data="scores.csv",
        contract={"target": 0},
    )
    found["paused"] = planned(
        "paused",
        {"statement": "The ring queue survives a restart", "run": "sh restart.sh"},
        files={"restart.sh": "echo score: 1\n"},
        question="Does the ring queue survive a restart?",
        gates=True,
    )
    design = {"files": {"run.sh": 'echo "score: 0.$((FINDOUT_SEED % 29 + 70))"\n'}}
    backend = project.scripted_model(
        **script(
            hypothesize=[{"statement": "Batching keeps the queue busy", "rationale": "It might."}],
            design=[design | {"run": "sh run.sh"}],
        )
    )
    question = "What keeps the ring queue busy?"
    found["model"] = project.workspace.research(question, backend=backend, gates=False).id
    return found


def _findings(desk, sources, threads):
    def quoting(*names):
        return [{"source": sources[name], "quote": QUOTES[name]} for name in names]

    given = {
        "confirmed": (
            "The ring queue sustains 4,200 messages a second.",
            quoting("notes", "paper"),
        ),
        "web": ("The list queue drops 3.5% of its messages under load.", quoting("page")),
        "supplied": ("The list queue was restarted 12 times in a month.", quoting("supplied")),
        "attested": ("The ring queue needs 64 MB of memory.", quoting("attested")),
        "asserted": ("The list queue is easier to run.", ["A talk at a conference"]),
        "thread": ("The ring queue has the lower latency.", [{"thread": threads["compare"]}]),
        "table": ("Operators prefer the new queue.", [{"thread": threads["table"]}]),
        "bare": ("Both queues have a free licence.", []),
    }
    against = "Looked for reports of stalls, and found none."
    return {
        name: desk.findings.create(
            claim.removesuffix("."),
            claim,
            evidence="CONFIRMED",
            sources=cited,
            disconfirmation=against if name == "confirmed" else "",
            at_most=True,
        ).id
        for name, (claim, cited) in given.items()
    }


def _session(store, sources):
    sessions = Sessions(store)
    session = sessions.create("How reliable is the list queue?").sessionId
    sessions.add_source(session, sources["page"])
    finding = {"claim": "The list queue dropped 3.5% of its messages."}
    sessions.update(session, [finding | {"source": sources["page"], "quote": QUOTES["page"]}])
    sessions.report(session)
    return session


def _decide(desk, findings, threads):
    for title in ("Ring queue", "List queue"):
        candidates.create(desk, title, description=f"The {title.lower()}, as it ships.")
    candidates.resolve_claim(desk, "ring-queue", 1, "Y", thread=threads["compare"])
    candidates.resolve_claim(desk, "list-queue", 1, "N", thread=threads["measure"])
    weights = {"Speed": 5, "Reliability": 3, "Ease": 2}
    decisions.set_criteria(desk, [{"name": k, "weight": v} for k, v in weights.items()])
    decisions.lock_criteria(desk)
    decisions.log_review(desk, "reviewer-a", ["Read."], {findings["confirmed"]: "ATTESTED"})
    for slug, scores, cited in (
        ("ring-queue", (9, 8, 5), (("confirmed", "thread"), ("attested",), ("table",))),
        ("list-queue", (4, 3, 9), ((), ("web", "supplied"), ("asserted",))),
    ):
        behind = {k: [findings[n] for n in names] for k, names in zip(weights, cited, strict=True)}
        candidates.score(desk, slug, dict(zip(weights, scores, strict=True)), findings=behind)
    candidates.update(desk, "ring-queue", "recommended")
    candidates.update(desk, "list-queue", "eliminated")
    decisions.decide(desk, "Use the ring queue.", "It is faster, and loses less.", "", "ring-queue")
    decisions.write_brief(desk)
    decisions.write_report(desk)
