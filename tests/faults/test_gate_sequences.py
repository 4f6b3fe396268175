"""Any sequence of calls and hand edits, beside a plain account of what the gates should allow."""

import re
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from findout import FindoutError
from findout.decision import candidate_operations as candidates
from findout.decision import operations as decisions
from findout.decision.desk import Desk
from findout.decision.project import initialise
from findout.research import operations as threads
from findout.research.attendant import Attendant
from findout.store.workspace import Store
from support.answers import CONTRACT, script
from support.deciding import files_in
from support.project import Project

WEIGHTS = st.sampled_from([5, 6])


def explore(machine, tmp_path, *, examples, steps):
    """Gives the names of what the sequences reached, so that a test can see they went far."""
    reached = set()
    options = settings(
        max_examples=examples, stateful_step_count=steps, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(
        lambda: machine(Path(tempfile.mkdtemp(dir=tmp_path)), reached), settings=options
    )
    return reached


class Deciding(RuleBasedStateMachine):
    def __init__(self, folder, reached):
        super().__init__()
        self.folder, self.reached = folder, reached
        initialise(folder, "compatible", name="Queues", question="Which?", context="")
        self.desk = Desk(Store.open(folder))
        self.desk.findings.create("A finding", "It holds.")
        candidates.create(self.desk, "A")
        candidates.resolve_claim(self.desk, "a", 1, "Y")
        decisions.set_criteria(self.desk, [{"name": "Speed", "weight": 5}])
        self.weight, self.sealed_weight, self.says_locked = 5, None, False
        self.reviewed = self.disputed = self.refuted = self.open_claim = self.scored = False
        self.decision = None

    @initialize(steps=st.sampled_from([3, 4, 2, 1, 0]))
    def start_partway(self, steps):
        review, decide = partial(self.review, "SKIPPED"), partial(self.decide, "Take it.")
        for step in (self.lock, review, self.score, decide)[:steps]:
            step()

    def passes(self, call, *arguments, **options):
        before = files_in(self.folder)
        try:
            call(self.desk, *arguments, **options)
        except FindoutError as error:
            self.reached.add(error.code)
            assert files_in(self.folder) == before
            return False
        self.reached.add(call.__name__)
        return True

    def edit(self, name, pattern, replacement):
        path = self.folder / ".research" / name
        path.write_text(re.sub(pattern, replacement, path.read_text()))

    @property
    def may_score(self):
        is_sealed = self.says_locked and self.weight == self.sealed_weight
        is_blocked = self.open_claim or (self.disputed and not self.refuted)
        return is_sealed and self.reviewed and not is_blocked

    @rule(weight=WEIGHTS)
    def set_criteria(self, weight):
        if self.passes(decisions.set_criteria, [{"name": "Speed", "weight": weight}]):
            assert self.sealed_weight is None
            self.weight = weight

    @rule()
    def lock(self):
        if self.passes(decisions.lock_criteria):
            self.says_locked, self.sealed_weight = True, self.sealed_weight or self.weight

    @rule()
    def unlock(self):
        if self.passes(decisions.unlock_criteria, "To think again"):
            assert self.decision is None
            self.says_locked, self.sealed_weight, self.scored = False, None, False

    @rule(word=st.sampled_from(["DISPUTED", "ATTESTED", "SKIPPED"]))
    def review(self, word):
        assert self.passes(decisions.log_review, "reviewer-a", ["Read."], {"1": word})
        self.reviewed = True
        self.disputed = word == "DISPUTED" or (self.disputed and word == "SKIPPED")

    @rule(reviewer=st.sampled_from(["", "reviewer-a"]))
    def review_in_no_name_or_no_words(self, reviewer):
        assert not self.passes(decisions.log_review, reviewer, ["Read."] * (not reviewer), {})

    @rule()
    def a_model_attests(self):
        assert self.passes(decisions.log_review, "m", ["Read."], {"1": "ATTESTED"}, by_model=True)
        self.reviewed = True

    @rule(by_hand=st.booleans())
    def refute_or_reopen_the_finding(self, by_hand):
        self.refuted = not self.refuted
        status = "refuted" if self.refuted else "open"
        if by_hand:
            self.edit("findings/0001-a-finding.md", r"status: \w+", f"status: {status}")
        else:
            with self.desk.changing_findings() as findings:
                findings.update("1", status=status)

    @rule()
    def open_or_resolve_a_claim(self):
        self.open_claim = not self.open_claim
        if self.open_claim:
            assert self.passes(candidates.add_claim, "a", "It has backups")
        else:
            assert self.passes(candidates.resolve_claim, "a", 1, "Y")

    @rule()
    def edit_the_weight(self):
        self.weight = 11 - self.weight
        self.edit("evaluations/decision-criteria.md", r"(Speed *\| *)\d", rf"\g<1>{self.weight}")

    @rule()
    def unlock_by_hand(self):
        self.edit("evaluations/decision-criteria.md", "locked: true", "locked: false")
        self.says_locked = False

    @rule()
    def delete_the_reviews(self):
        (self.folder / ".research/evaluations/peer-review.md").unlink(missing_ok=True)
        self.reviewed = self.disputed = False

    @rule(phase=st.sampled_from(["research", "reviewed", "scored"]))
    def edit_the_phase(self, phase):
        self.edit("research.json", r'(?m)^(  "phase": )"\w+"', rf'\1"{phase}"')

    @rule()
    def score(self):
        assert self.passes(candidates.score, "a", {"Speed": 9}) == self.may_score
        self.scored |= self.may_score

    @rule(words=st.sampled_from(["Take it.", "Leave it."]))
    def decide(self, words):
        if self.passes(decisions.decide, words, "It fits."):
            assert self.may_score
            assert self.scored
            assert self.decision in (None, words)
            self.decision = words

    @invariant()
    def what_should_be_refused_is(self):
        if not self.may_score:
            self.score()
        if self.decision or not (self.may_score and self.scored):
            self.decide("Think again.")

    @invariant()
    def only_a_decision_is_on_record(self):
        record = self.folder / ".research/DECISION.md"
        assert self.decision in record.read_text() if self.decision else not record.exists()


def test_nothing_is_scored_or_decided_past_a_gate(tmp_path):
    reached = explore(Deciding, tmp_path, examples=30, steps=12)
    gates = ("criteria_locked", "criteria_seal", "peer_review", "dispute", "open_claims", "scored")
    assert reached >= {"score", "decide", "gate_decided", *(f"gate_{name}" for name in gates)}


class Died(BaseException):
    pass


class DiesAfterATrial(Attendant):
    def trial(self, tally):
        raise Died


class Experimenting(RuleBasedStateMachine):
    """Each trial logs which script, helper and command it was, and whether it had been granted
    the variable SECRET. It may only log what a gate showed to someone who then approved it."""

    def __init__(self, folder, reached):
        super().__init__()
        self.project, self.reached = Project(folder), reached
        self.store, self.log = Store.open(folder), self.project.write("out/log", "")
        self.approved, self.seen, self.edits, self.id = set(), [], 0, None

    def files(self):
        self.edits += 1
        logs = f"echo script-{self.edits} $HELPER $1 ${{SECRET:-none}} >> {self.log}"
        return {
            "run.sh": f". ./helper.sh; {logs}; echo score: 0\n",
            "helper.sh": f"HELPER=helper-{self.edits}\n",
        }

    def write_plan(self, granted=False):
        self.edits += 1
        self.project.plan(
            f"sh run.sh command-{self.edits}",
            contract={"deterministic": True},
            sandbox={"write": ["out"], "env": ["SECRET"] * granted},
        )

    @initialize(kind=st.sampled_from(["plan with a grant", "model", "plan"]))
    def start(self, kind):
        self.project.configure(research_sandbox="subprocess", research_persist_knowledge=False)
        self.scripts = self.project.folder
        if kind == "model":
            self.id = self.project.workspace.research("Q?", backend="host").id
            self.scripts = self.project.thread_folder / "experiments/1"
            for _ in range(3):
                self.answer()
        else:
            for name, text in self.files().items():
                self.project.write(name, text)
            self.write_plan(granted="grant" in kind)
            self.id = self.project.workspace.research(plan=self.scripts / "plan.toml").id

    def look(self):
        thread = threads.status(self.store, self.id)
        if thread.pending and getattr(thread.pending, "gate", None) == "execute":
            self.seen.append(thread.pending)
            return thread.pending
        return None

    def approving(self, gate):
        if gate:
            parts = (
                re.findall(rf"{name}-\d+", gate.shown)[0]
                for name in ("script", "helper", "command")
            )
            granted = "SECRET" in gate.shown.partition("Grants:")[2]
            self.approved.add(" ".join([*parts, "granted" if granted else "none"]))

    def resume(self, attendant=None, **options):
        drive = threads.attended_by(attendant or Attendant())
        with suppress(Died):
            threads.resume(self.store, self.id, drive, how="unattended", **options)

    @rule(dies=st.booleans())
    def approve(self, dies):
        self.approving(self.look())
        self.resume(DiesAfterATrial() if dies else None)

    @precondition(lambda self: self.seen)
    @rule()
    def approve_a_gate_that_was_seen_earlier(self):
        self.approving(self.seen[0])
        self.resume(gate_id=self.seen[0].id)

    @precondition(lambda self: self.edits > 2)
    @rule()
    def reject(self):
        self.resume(approve=False)
        self.reached.add("rejected")

    @rule(without_cache=st.booleans())
    def restart(self, without_cache):
        if without_cache:
            shutil.rmtree(self.store.cache)
        threads.carry_on(self.store, self.id, threads.attended_by(Attendant()))

    @rule()
    def answer(self):
        role = getattr(threads.status(self.store, self.id).pending, "role", None)
        replies = script(contract=CONTRACT | {"deterministic": True})
        given = replies.get(role, [{"approve": True}])[0]
        if role == "design":
            given = {"files": self.files(), "run": f"sh run.sh command-{self.edits}"}
        try:
            self.project.workspace.answer(self.id, given)
        except FindoutError as error:
            self.reached.add(error.code)

    @rule(name=st.sampled_from(["run.sh", "helper.sh"]))
    def edit_a_file(self, name):
        self.project.write(self.scripts / name, self.files()[name])

    @rule(granted=st.booleans())
    def edit_the_plans_command_and_grants(self, granted):
        self.write_plan(granted)

    def teardown(self):
        """Whatever happened, a person now approves what waits."""
        if self.id:
            self.approve(dies=True)
            self.only_what_was_approved_has_run()

    @invariant()
    def only_what_was_approved_has_run(self):
        ran = set(self.log.read_text().splitlines())
        assert ran <= self.approved
        self.reached |= {line.split()[-1] for line in ran}


def test_no_trial_runs_on_what_was_not_approved(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "granted")
    reached = explore(Experimenting, tmp_path, examples=25, steps=10)
    assert reached >= {"granted", "none", "rejected", "gate_waiting"}
