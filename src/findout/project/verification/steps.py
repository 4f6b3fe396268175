"""The steps that check what is on the main branch."""

from findout.project.checks.targets import read_targets
from findout.project.files.layout import phase_number
from findout.project.files.roadmap import read_roadmap
from findout.project.runs.run import Run
from findout.project.runs.steps import step
from findout.project.verification import evaluation, integration, product, signing
from findout.project.verification import phase as verification
from findout.project.verification import review as reviewing
from findout.project.verification.evaluation import Evaluated as Evaluated
from findout.project.verification.integration import Integrated as Integrated
from findout.project.verification.phase import Verified as Verified
from findout.project.verification.product import ProductVerified as ProductVerified
from findout.project.verification.review import Reviewed as Reviewed
from findout.project.verification.work import Project
from findout.store.workspace import Store


def _has_checks(store: Store, phase: str) -> object:
    project = Project(store)
    return read_roadmap(project.layout).phase(phase_number(phase)), project.phase(phase).checks


def _has_a_diff(store: Store, phase: str, since: str | None = None) -> object:
    return reviewing.reviewable(Project(store).phase(phase), since)


def _has_a_product(store: Store) -> object:
    layout = integration.planned_project(store).layout
    return read_roadmap(layout), read_targets(layout)


@step("verify-phase", needs="nothing", refuse=_has_checks)
def verify_phase(run: Run, phase: str) -> Verified:
    return verification.verify(run, Project.for_run(run).phase(phase))


@step("eval", needs="nothing", refuse=_has_checks)
def evaluate(run: Run, phase: str) -> Evaluated:
    return evaluation.evaluate(run, Project.for_run(run).phase(phase))


@step("review", needs="answers", refuse=_has_a_diff)
def review(run: Run, phase: str, since: str | None = None) -> Reviewed:
    return reviewing.review(run, Project.for_run(run).phase(phase), since)


@step("integrate", needs="nothing", refuse=integration.planned_project)
def integrate(run: Run) -> Integrated:
    return integration.integrate(run, Project.for_run(run))


@step("verify-product", needs="nothing", refuse=_has_a_product)
def verify_product(run: Run) -> ProductVerified:
    return product.verify(run, Project.for_run(run))


@step("verify-work", needs="nothing", refuse=signing.signable)
def verify_work(run: Run, check: str, word: signing.Word, by: str, note: str) -> signing.Signed:
    return signing.sign(run, check, word, by, note)


@step("accept-claim", needs="nothing", refuse=signing.acceptable)
def accept_claim(run: Run, phase: str, by: str, note: str) -> signing.Signed:
    return signing.accept(run, phase, by, note)
