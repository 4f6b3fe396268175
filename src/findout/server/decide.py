"""The `decide` toolset: research.md's tools, with their names and parameters, and ours."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.pages import page_of
from findout.server.replies import off_loop, reply
from findout.server.tools import REACHES_OUT, READS, REPLACES, WRITES, Server
from findout.store.workspace import Store, per_user_folder

if TYPE_CHECKING:
    from findout.server.decide_calls import DecideCalls

Sources = list[dict[str, Any] | str] | None
Lines = Callable[..., Iterable[str]]
Text = str | None
Project = Annotated[str, Field(description="From project_set.")]
Slug = Annotated[str, Field(description="The candidate's.")]
FindingId = Annotated[str, Field(description="The finding's, such as 0001.")]

_PAGE_BYTES = 12_000

# These are offered only together with the `more` toolset.
MORE = ("peer_review_ask", "project_upgrade")


def register(
    server: Server, store: Store, policy: Literal["strict", "compatible"] = "strict"
) -> None:
    @cache
    def calls() -> "DecideCalls":
        from findout.server.decide_calls import DecideCalls

        is_at_hand = policy == "strict" and store.root != per_user_folder().resolve()
        return DecideCalls(store, store.root if is_at_hand else Path.cwd(), policy)

    async def said(call: Lines, *given: object, **named: object) -> CallToolResult:
        return await page(0, call, *given, **named)

    async def page(at: int | None, call: Lines, *given: object, **named: object) -> CallToolResult:
        """From the offset `at`. With None it is whole."""
        text = await off_loop(lambda: "\n".join(call(*given, **named)))
        text, more = (text, None) if at is None else page_of(text, at, _PAGE_BYTES)
        text += f"\n[Cut at offset {more}. The rest is in the project's files.]" if more else ""
        return reply(text, {"result": text})

    async def step(tool: str, *given: object, **named: object) -> CallToolResult:
        return await said(calls().step, tool, *given, **named)

    @server.offer(WRITES, "decision init", result=str)
    async def project_init(
        path: str,
        name: Text = None,
        root: bool = False,
        subproject: Text = None,
        question: Text = None,
        context: Text = None,
    ) -> CallToolResult:
        """Start a decision in the folder `path`, with its question and context. Or make a `root`,
        or a `subproject` of the root at `path`."""
        texts = {"name": name, "subproject": subproject, "question": question, "context": context}
        return await said(
            calls().project_init, path, root=root, **{k: v or "" for k, v in texts.items()}
        )

    @server.offer(READS, result=str)
    async def project_set(path: str) -> CallToolResult:
        """Call first. Registers the decision (or root) in a folder, and gives the research_id that
        the other decision tools take."""
        return await said(calls().project_set, path)

    @server.offer(READS, result=str)
    async def project_get() -> CallToolResult:
        """List the registered decisions' ids and folders."""
        return await said(calls().project_get)

    @server.offer(READS, "decision status", result=str)
    async def status(research_id: Project) -> CallToolResult:
        """Show a decision's phase, gates, findings, candidates and problems, and the next call."""
        return await said(calls().status, research_id)

    @server.offer(REACHES_OUT, "finding create", result=str)
    async def finding_create(
        research_id: Project,
        title: str,
        claim: Annotated[str, Field(description="One statement that its sources make.")],
        evidence: str = "UNVERIFIED",
        source: Annotated[str, Field(description="One asserted source.")] = "unspecified",
        sources: Sources = None,
        disconfirmation: Text = None,
    ) -> CallToolResult:
        """Record a claim. A source is {url, quote}, which findout fetches and checks; {source: ID,
        quote}; {file, quote}; {thread: ID}, with verdict: "refuted" if used so; or {text}, only
        asserted. Add tier: PRIMARY, EXPERT, SECONDARY or VENDOR.

        `evidence`: UNVERIFIED; LOW; REASONED needs a located quote or a thread (compatible policy:
        or "content_hash:HEX" in a text); CONFIRMED needs 2 independent sources and
        `disconfirmation`, your search against it. Each number in the claim must be in a quote, or
        be followed by "(derived: how)"."""
        single = [source] if source.strip() not in ("", "unspecified") else []
        return await said(
            calls().finding_create,
            *(research_id, title, claim),
            evidence=evidence,
            sources=sources or single,
            disconfirmation=disconfirmation or "",
        )

    @server.offer(REACHES_OUT, "finding update", result=str)
    async def finding_update(
        research_id: Project,
        id: FindingId,
        status: Text = None,
        evidence: Text = None,
        claim: Text = None,
        sources: Sources = None,
        disconfirmation: Text = None,
        add: bool = False,
    ) -> CallToolResult:
        """Change a finding, under finding_create's gates. `sources` replaces the list, unless
        `add`. `status`: open, confirmed, refuted or superseded."""
        return await said(
            calls().finding_update,
            *(research_id, id),
            status=status,
            evidence=evidence,
            claim=claim,
            sources=sources,
            disconfirmation=disconfirmation,
            add=add,
        )

    @server.offer(READS, "finding list", result=str)
    async def finding_list(
        research_id: Project,
        status: str = "",
        evidence: str = "",
        query: str = "",
        flagged: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> CallToolResult:
        """List findings, all unless limited. Filter by status, grade, words (`query`), or
        `flagged`: graded above what they earn."""
        filters = {"status": status, "evidence": evidence, "query": query, "flagged": flagged}
        return await page(
            None, calls().finding_list, research_id, limit=limit, offset=offset, **filters
        )

    @server.offer(READS, "finding get", result=str)
    async def finding_get(research_id: Project, id: FindingId, offset: int = 0) -> CallToolResult:
        """Read a finding: its claim, each source's state and quote, and its disconfirmation."""
        return await page(offset, calls().finding_get, research_id, id)

    @server.offer(REACHES_OUT, "finding disconfirm", result=str)
    async def finding_disconfirm(
        research_id: Project, id: FindingId, queries: list[str] | None = None, web: bool = False
    ) -> CallToolResult:
        """Search the library, and with `web` the web, for evidence against a finding. Records the
        search as its disconfirmation, and shows what turned up for you to judge."""
        return await said(calls().finding_disconfirm, research_id, id, queries or [], web)

    @server.offer(WRITES, "candidate create", result=str)
    async def candidate_create(
        research_id: Project,
        title: str,
        slug: Text = None,
        description: Text = None,
        claim: Text = None,
    ) -> CallToolResult:
        """Add an option to choose among. It starts with one open `claim`."""
        given = (slug or "", description or "", claim or "")
        return await step("candidate_create", research_id, title, *given)

    @server.offer(READS, "candidate list", result=str)
    async def candidate_list(research_id: Project) -> CallToolResult:
        """List the candidates, with verdicts and slugs."""
        return await page(None, calls().candidate_list, research_id)

    @server.offer(REPLACES, "candidate update", result=str)
    async def candidate_update(
        research_id: Project, slug: Slug, verdict: Text = None, description: Text = None
    ) -> CallToolResult:
        """Set a candidate's description, or verdict: provisional, recommended or eliminated."""
        return await step("candidate_update", research_id, slug, verdict or "", description or "")

    @server.offer(WRITES, "candidate add-claim", result=str)
    async def candidate_add_claim(research_id: Project, slug: Slug, claim: str) -> CallToolResult:
        """Add a yes-or-no claim, to be resolved before the candidate is scored."""
        return await step("candidate_add_claim", research_id, slug, claim)

    @server.offer(WRITES, "candidate resolve-claim", result=str)
    async def candidate_resolve_claim(
        research_id: Project,
        slug: Slug,
        claim_index: int,
        result: str,
        finding: str = "",
        thread: str = "",
    ) -> CallToolResult:
        """Mark a claim Y or N. The index counts open claims only, from 1. Cite a `finding` id, or
        a `thread` whose verdict agrees."""
        given = research_id, slug, claim_index, result
        return await step("candidate_resolve_claim", *given, finding=finding, thread=thread)

    @server.offer(REPLACES, "criteria set", result=str)
    async def criteria_set(research_id: Project, criteria: list[dict[str, Any]]) -> CallToolResult:
        """Set the criteria, as [{name, weight, rationale?}], before they are locked."""
        return await step("criteria_set", research_id, criteria)

    @server.offer(WRITES, "criteria lock", result=str)
    async def criteria_lock(research_id: Project) -> CallToolResult:
        """Seal the criteria's names and weights. Scoring needs this."""
        return await step("criteria_lock", research_id)

    @server.offer(REPLACES, "criteria unlock", result=str)
    async def criteria_unlock(research_id: Project, reason: str) -> CallToolResult:
        """Unlock the criteria. Records the reason, and voids every score."""
        return await step("criteria_unlock", research_id, reason)

    @server.offer(WRITES, "review log", result=str)
    async def peer_review_log(
        research_id: Project,
        reviewer: Annotated[str, Field(description="Who really reviewed it.")],
        findings: list[str],
        attestations: dict[str, Any] | None = None,
        notes: str = "",
    ) -> CallToolResult:
        """Log a review; scoring needs one. `findings` are remarks. `attestations` maps finding ids
        to ATTESTED, SKIPPED or DISPUTED, which blocks until a later review attests it or it is
        refuted."""
        given = research_id, reviewer, findings, attestations or {}, notes
        return await step("peer_review_log", *given)

    @server.offer(REACHES_OUT, "review ask", result=str)
    async def peer_review_ask(research_id: Project) -> CallToolResult:
        """Have the configured model review the decision. It is logged as a model's review."""
        return await said(calls().peer_review_ask, research_id)

    @server.offer(REACHES_OUT, "decision upgrade", result=str)
    async def project_upgrade(research_id: Project, dry_run: bool = False) -> CallToolResult:
        """Fetch the findings' asserted sources, and list the grades that would not hold under the
        strict policy. Only a person can change the policy itself."""
        return await said(calls().project_upgrade, research_id, dry_run)

    @server.offer(REPLACES, "candidate score", result=str)
    async def candidate_score(
        research_id: Project,
        slug: Slug,
        scores: dict[str, Any],
        notes: str = "",
        findings: dict[str, Any] | None = None,
    ) -> CallToolResult:
        """Score a candidate as {criterion: 0 to 10}, citing `findings` as {criterion: [ids]}. Needs
        the lock, a review, no dispute and no open claim."""
        return await step("candidate_score", research_id, slug, scores, notes, findings)

    @server.offer(WRITES, "decision matrix", result=str)
    async def scoring_matrix_generate(research_id: Project) -> CallToolResult:
        """Rank by weighted score. Shows the margin, the change of weight that would change the
        winner, and deciding scores with weak evidence."""
        return await step("scoring_matrix_generate", research_id)

    @server.offer(WRITES, "decision decide", result=str)
    async def project_decide(
        research_id: Project,
        decision: str,
        rationale: str,
        adr_reference: str = "",
        candidate: str = "",
    ) -> CallToolResult:
        """Record the decision, once, after scoring. `candidate` is the chosen one's slug."""
        given = research_id, decision, rationale, adr_reference, candidate
        return await step("project_decide", *given)

    @server.offer(WRITES, "decision supersede", result=str)
    async def project_supersede(research_id: Project, superseded_by: str) -> CallToolResult:
        """Mark a decision as superseded by a later one. Its record stays."""
        return await step("project_supersede", research_id, superseded_by)

    @server.offer(WRITES, "decision brief", result=str)
    async def research_brief(research_id: Project, audience: str = "general") -> CallToolResult:
        """Write BRIEF.md: the key findings with quotes, the ranking and the decision."""
        return await step("research_brief", research_id, audience)

    @server.offer(WRITES, "decision report", result=str)
    async def research_report(research_id: Project) -> CallToolResult:
        """Write REPORT.md: every finding, source, candidate and review, in full."""
        return await step("research_report", research_id)
