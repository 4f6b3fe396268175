"""The projects that a client has registered, and what each decision tool does with one."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from findout.decision import candidate_operations, operations, project, text
from findout.decision.desk import Desk
from findout.decision.results import Done
from findout.evidence import text as finding_text
from findout.evidence.calls import as_tool
from findout.evidence.policy import Policy, read_settings
from findout.evidence.selection import select
from findout.store.errors import FindoutError
from findout.store.workspace import Store

Lines = Iterable[str]

_STEPS: dict[str, Callable[..., Done]] = {
    "candidate_create": candidate_operations.create,
    "candidate_update": candidate_operations.update,
    "candidate_add_claim": candidate_operations.add_claim,
    "candidate_resolve_claim": candidate_operations.resolve_claim,
    "candidate_score": candidate_operations.score,
    "criteria_set": operations.set_criteria,
    "criteria_lock": operations.lock_criteria,
    "criteria_unlock": operations.unlock_criteria,
    "peer_review_log": operations.log_review,
    "scoring_matrix_generate": operations.write_matrix,
    "project_decide": operations.decide,
    "project_supersede": operations.supersede,
    "research_brief": operations.write_brief,
    "research_report": operations.write_report,
}


class DecideCalls:
    """`policy` is for new projects. A relative path starts at `base`."""

    def __init__(self, workspace: Store, base: Path, policy: Policy) -> None:
        self._workspace, self._base, self._policy = workspace, base, policy
        self._desks: dict[str, Desk] = {}

    def project_init(self, path: str, **details: Any) -> Lines:
        made = project.initialise(self._folder(path), self._policy, **details)
        if made.kind == "root":
            call = as_tool("project_init", path=made.path, subproject="NAME", question="QUESTION")
        else:
            call = as_tool("project_set", path=made.path)
        return [*text.initialised_lines(made), f"Next: {call}"]

    def project_set(self, path: str) -> Lines:
        known = project.describe(self._folder(path))
        for each in (known, *known.subprojects):
            kept = self._desks.get(each.id)
            if kept is None or kept.store.root != Path(each.path):
                spell = partial(as_tool, research_id=each.id)
                self._desks[each.id] = Desk(Store.open(each.path), spell, [self._workspace])
        lines = list(text.registered_lines(known))
        if known.kind == "project":
            desk = self._desks[known.id]
            lines += [f"Pass that id as research_id.\nNext: {operations.status(desk).next}"]
        return lines

    def project_get(self) -> Lines:
        lines = [f"{name} \u2192 {desk.store.root}" for name, desk in self._desks.items()]
        none = f"No project is registered. Call {as_tool('project_set', path='FOLDER')}."
        return ["Registered projects:", "", *lines] if lines else [none]

    def step(self, tool: str, research_id: str, *given: object, **named: object) -> Lines:
        return text.done_lines(_STEPS[tool](self.desk(research_id), *given, **named))

    def status(self, research_id: str) -> Lines:
        return text.status_lines(operations.status(self.desk(research_id)))

    def candidate_list(self, research_id: str) -> Lines:
        return text.candidate_lines(candidate_operations.listed(self.desk(research_id)))

    def finding_create(self, research_id: str, title: str, claim: str, **details: Any) -> Lines:
        with self.desk(research_id).changing_findings() as findings:
            return finding_text.recorded_lines(
                findings.create(title, claim, **details), is_new=True
            )

    def finding_update(self, research_id: str, finding_id: str, **changes: Any) -> Lines:
        with self.desk(research_id).changing_findings() as findings:
            return finding_text.recorded_lines(findings.update(finding_id, **changes), is_new=False)

    def finding_list(self, research_id: str, **filters: Any) -> Lines:
        return finding_text.list_lines(select(self.desk(research_id).findings.rows(), **filters))

    def finding_get(self, research_id: str, finding_id: str) -> Lines:
        return finding_text.finding_lines(self.desk(research_id).findings.get(finding_id))

    def finding_disconfirm(
        self, research_id: str, finding_id: str, queries: list[str], web: bool
    ) -> Lines:
        from findout.evidence.disconfirm import disconfirm

        with self.desk(research_id).changing_findings() as findings:
            done = disconfirm(findings, finding_id, queries, web=web)
        return finding_text.disconfirmation_lines(done)

    def peer_review_ask(self, research_id: str) -> Lines:
        from findout.agents.choose import configured_backend
        from findout.decision.model_review import ask_review

        desk = self.desk(research_id)
        backend = configured_backend(desk.store.config())
        if backend is None:
            raise FindoutError(
                "no_backend",
                f"No model is configured in {desk.store.root}.",
                "Ask the person to run `findout settings set research_backend NAME` there.",
            )
        return text.done_lines(ask_review(desk, backend))

    def project_upgrade(self, research_id: str, dry_run: bool) -> Lines:
        from findout.decision.upgrade import upgrade

        desk = self.desk(research_id)
        done = upgrade(desk.store.root, desk.spell, dry_run=dry_run, by_person=False)
        return text.upgrade_lines(done)

    def desk(self, research_id: str) -> Desk:
        desk = self._desks.get(research_id)
        if desk is None or (read_settings(desk.store.root) or {}).get("id") != research_id:
            raise FindoutError(
                "unknown_project",
                f"The research_id {research_id!r} is not registered with this server.",
                f"Call {as_tool('project_set', path='FOLDER')}, which replies with the id.",
            )
        desk.state()  # refuses a root
        return desk

    def _folder(self, path: str) -> Path:
        if not path.strip() or "\0" in path:
            raise FindoutError("usage", "The path is blank or malformed.", "Name a folder.")
        return Store.open(self._base / Path(path).expanduser()).root
