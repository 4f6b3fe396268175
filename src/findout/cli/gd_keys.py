"""findout's JSON under GRD's keys. A command that GRD does not have keeps findout's."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_CONTRACT = re.compile(r"(.+?)(?: \([^()]*\))? ([<>]=?) ([-+.\de]+)")
_STATUSES = {"running": "active", "failed": "error"}


def translated(words: list[str], result: Any, exit_status: int) -> Any:
    if not isinstance(result, dict) or result.keys() == {"error"}:
        return result
    if is_thread(result):
        return _state(result) if words[:2] == ["research", "status"] else _run(result)
    if words[0] == "scan" and "hits" in result:
        return _scan(result, exit_status)
    present = _PRESENTERS.get(" ".join(words[:2])) or _PRESENTERS.get(words[0])
    return present(result) if present else result


def is_thread(result: Any) -> bool:
    return isinstance(result, dict) and {"id", "status", "iterations", "folder"} <= result.keys()


def is_done_for_grd(words: list[str], result: Any) -> bool:
    """GRD exits with 0 for a thread that ends in an error, and for an ingest that read anything."""
    if words[:2] == ["research", "portfolio"] or words[0] == "ingest":
        return bool(result.get("threads") or result.get("sources"))
    return is_thread(result)


def _status(thread: Json) -> str:
    return str(_STATUSES.get(thread["status"], thread["status"]))


def _iteration(thread: Json) -> int:
    return max(1, len(thread["iterations"]) + bool(thread["current"]))


def _without_nulls(keys: Json) -> Json:
    return {key: value for key, value in keys.items() if value is not None}


def _run(thread: Json) -> Json:
    if "paper" in thread:
        status = "written" if thread["paper"] else "read_only"
        return {"paperPath": thread["paper"], "status": status, "figures": thread["figures"]}
    pending, judged = thread["pending"] or {}, thread["iterations"]
    decisive = [each for each in judged if each["verdict"] == thread["status"]] or judged
    holdout = (thread.get("change") or {}).get("holdout")
    if holdout and "failed_holdout" in holdout["labels"]:
        decisive = [holdout]
    return _without_nulls(
        {
            "threadId": thread["id"],
            "status": _status(thread),
            "iterations": _iteration(thread),
            "verdict": decisive[-1]["verdict"] if decisive else None,
            "labels": decisive[-1]["labels"] if decisive else None,
            "findingPath": thread["finding"],
            "paused": thread["status"] == "paused" or None,
            "pendingGate": pending.get("gate"),
            "pendingCheckpoint": _checkpoint(pending),
            "errorReason": (thread["error"] or {}).get("message"),
            "pending": thread["pending"],  # what a person is asked to approve must be shown
            "next": thread["next"],
        }
    )


def _checkpoint(pending: Json) -> Json | None:
    if pending.get("kind") != "checkpoint":
        return None
    from pydantic import TypeAdapter

    from findout.research.steering.checkpoint import Checkpoint
    from findout.research.steering.files import as_grds

    return as_grds(TypeAdapter(Checkpoint).validate_python(pending))


def _state(thread: Json) -> Json:
    """thread.json, which a thread that was only seeded has yet to write."""
    stored: Json = {}
    with suppress(OSError, ValueError):
        stored = json.loads((Path(thread["folder"]) / "thread.json").read_bytes())
    known = {key: thread[key] for key in ("id", "question")} | {
        "iteration": _iteration(thread),
        "maxIterations": thread["max_iterations"],
        "currentStation": "seed",
        "pendingGate": None,
    }
    labels = list(dict.fromkeys(label for each in thread["iterations"] for label in each["labels"]))
    return known | stored | {"status": _status(thread), "labels": labels}


def _threads(listing: Json) -> Json:
    threads = [
        {
            "id": each["id"],
            "question": each["question"],
            "status": _status(each),
            "iteration": _iteration(each),
        }
        for each in listing["threads"]
    ]
    return listing | {"threads": threads}


def _portfolio(portfolio: Json) -> Json:
    keys = ("id", "question", "status", "verdict", "iterations", "action")
    threads = [
        {key: each[key] for key in keys}
        | _without_nulls({"status": _status(each), "error": each["error"]})
        for each in portfolio["threads"]
    ]
    renamed = {"no_gates": "noGates", "report": "reportPath"}
    return _renamed(portfolio, renamed) | {"threads": threads}


def _ingest(result: Json) -> Json:
    read, failed = result["sources"], result["failed"]
    status = _ingest_status(len(read), len(failed))
    reasons = (f"{each['origin']}: {each['reason']}" for each in failed)
    detail = "; ".join((f"{len(read)} read", *reasons))
    return {"status": status, "files": len(read), "detail": detail, **result}


def _ingest_status(read: int, failed: int) -> str:
    return "compiled" if not failed else "partial" if read else "compile_failed"


def _retrieve(result: Json) -> Json:
    results = [
        {
            "id": hit["passage"],
            "name": hit["title"],
            "description": hit["text"],
            "source_path": hit["origin"],
            "score": hit["score"],
            "modes": list(
                dict.fromkeys(_mode(k) for k, share in hit["parts"].items() if share > 0)
            ),
        }
        for hit in result["hits"]
    ]
    used = {mode for each in results for mode in each["modes"]}
    modes = {mode: mode in used for mode in ("lexical", "semantic", "structure")}
    return {"results": results, "modes": modes, "detail": f"{len(results)} found"}


def _mode(part: str) -> str:
    return {"meaning": "semantic", "graph": "structure"}.get(part, "lexical")


def _synthesize(result: Json) -> Json:
    passages = {claim["id"]: claim["passage"] for claim in result["claims"]}
    candidates = [
        {
            **{key: each[key] for key in ("rank", "statement", "rationale")},
            "predictedOutcome": each["statement"],
            "sourceNodeIds": list(dict.fromkeys(passages[name] for name in each["claims"])),
        }
        for each in result["candidates"]
    ]
    seeded = [
        {
            "rank": each["rank"],
            "threadId": thread_id,
            "seedKey": hashlib.sha256(f"{result['id']}|{each['statement']}".encode()).hexdigest(),
            "newlySeeded": thread_id in result["newly_seeded"],
        }
        for each, thread_id in zip(candidates, result["seeded"], strict=False)
    ]
    return {
        "status": "paused" if result["pending"] else "compiled",
        "topicId": result["document"] and Path(result["document"]).stem,
        "docPath": result["document"],
        "detail": f"{len(passages)} claims kept, {len(result['dropped'])} dropped",
        "synthKey": result["id"],
        "candidates": candidates,
        "seeded": seeded,
        **_without_nulls({"pending": result["pending"], "next": result["next"]}),
    }


def _scan(result: Json, exit_status: int) -> Json:
    hits = [hit | {"label": hit["pattern"]} for hit in result["hits"]]
    return result | {"version": 1, "exitCode": exit_status, "hits": hits}


def _bench(result: Json) -> Json:
    renamed = {
        "expected_verdict": "expectedVerdict",
        "verdict_accuracy": "verdictAccuracy",
        "mean_iterations": "meanIterations",
        "contract_matches": "metricContractMatch",
        "error": "errorReason",
        "metric_distance": "metricDistance",
        "within_tolerance": "withinTolerance",
    }

    def task(keys: Json) -> Json:
        if "passed" in keys:
            keys = _terms(keys) | keys | {"sandboxed": result["sandbox"] != "subprocess"}
            keys["status"] = _status(keys)
            keys["ingestStatus"] = _ingest_status(keys["notes_read"], keys["notes_failed"])
        return _renamed(keys, renamed | {"passed": "pass"})

    return _renamed(result, renamed) | {"tasks": [task(each) for each in result["tasks"]]}


def _terms(graded: Json) -> Json:
    """From the contracts in words, such as `ratio < 0.5`."""
    goal, used = (_CONTRACT.fullmatch(graded[key] or "") for key in ("goal", "contract"))
    return {
        "metricKey": goal and goal[1],
        "planMetricKey": used and used[1],
        "planComparator": used and used[2],
        "planTarget": used and float(used[3]),
    }


def _renamed(keys: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key): value for key, value in keys.items()}


_PRESENTERS: dict[str, Callable[[Json], Json]] = {
    "research status": _threads,
    "research portfolio": _portfolio,
    "bench": _bench,
    "harness": lambda result: result | (result.get("round") or {}),
    "ingest": _ingest,
    "retrieve": _retrieve,
    "synthesize": _synthesize,
}
