"""What the four CLIs really printed, against a scripted server, read by our parsers."""

import json
from datetime import datetime

import pytest

from findout.agents.clis.claude import Claude
from findout.agents.clis.codex import Codex, seconds_to_reset
from findout.agents.clis.gemini import Gemini
from findout.agents.clis.opencode import OpenCode
from findout.agents.process import Output
from findout.agents.refusals import cause_of, without_keys
from support.needs import PUBLIC_DATA, public_data

CLIS = {cli.name: cli for cli in (Claude, Codex, Gemini, OpenCode)}
each_cli = pytest.mark.parametrize("cli", CLIS)


def captured(cli, case):
    folder, name = PUBLIC_DATA / "agent-clis", f"{cli}-{case}.jsonl"
    status = json.loads((folder / "index.json").read_text())[name]["exit_code"]
    return Output((folder / name).read_text("utf-8"), "", status)


def read(cli, case):
    return CLIS[cli].read(captured(cli, case))


@public_data
@each_cli
def test_an_answer_comes_with_its_tokens_and_with_a_cost_only_if_one_is_reported(cli):
    reply = read(cli, "success")
    assert json.loads(reply.text) == {"answer": "42"}
    assert (reply.input_tokens, reply.output_tokens) == (100, 20)
    assert reply.cost_usd == {"claude": 0.0004, "opencode": 0.0002}.get(cli)


@public_data
@each_cli
def test_an_edit_counts_every_turn(cli):
    reply, turns = read(cli, "edit"), 4 if cli == "codex" else 3
    assert (reply.text, reply.input_tokens, reply.output_tokens) == (
        "Done.",
        100 * turns,
        20 * turns,
    )


@public_data
@each_cli
@pytest.mark.parametrize("case", ["auth", "rate-limit", "overload"])
def test_failures_are_told_apart(cli, case):
    assert read(cli, case).cause == case.replace("-", "_")


@public_data
@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.parametrize("case", ["auth", "rate-limit", "overload"])
def test_a_failure_is_known_from_the_first_retry(cli, case):
    assert CLIS[cli].retries(captured(cli, case))[0].cause == case.replace("-", "_")


@public_data
def test_a_limit_comes_with_its_reset_time(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1798188302 - 3600)
    limits = [read(cli, "usage-limit") for cli in ("claude", "gemini", "codex")]
    assert {limit.cause for limit in limits} == {"usage_limit"}
    assert [limit.wait for limit in limits[:2]] == [3600, 3600]
    assert seconds_to_reset(limits[2].text, datetime(2026, 12, 25, 7, 46)) == 3600
    assert [read(cli, "rate-limit").wait for cli in ("gemini", "opencode")] == [2, 2]


def test_codex_may_name_another_day_or_a_time_that_is_past():
    now = datetime(2026, 12, 25, 23, 1)
    assert seconds_to_reset("try again at Dec 26th, 2026 1:00 AM.", now) == 7200
    assert seconds_to_reset("try again at 8:45 AM.", now) is None
    assert seconds_to_reset("Try again at 11:02 PM.", now) == 120
    assert seconds_to_reset("Please try again in 11.054s.") == 11.054
    assert seconds_to_reset("Please try again in 250ms.") == 0.25


@public_data
@each_cli
def test_an_answer_that_speaks_of_limits_is_an_answer_and_stray_lines_are_skipped(cli):
    said = captured(cli, "success").out.replace('42\\"', '429 rate limit, 401 Unauthorized\\"')
    output = Output(
        f'Update available!\n["result"]\n{{"type": "new"}}\n{said}{{"type": "res', "", 0
    )
    assert CLIS[cli].read(output).input_tokens == 100
    assert CLIS[cli].retries(output) == []


@public_data
@each_cli
def test_output_that_ends_early_is_not_an_answer(cli):
    lines = captured(cli, "success").out.splitlines()[:-1]
    assert CLIS[cli].read(Output("\n".join(lines), "", None)) is None


@public_data
def test_a_model_with_no_price_costs_an_unknown_amount():
    said = captured("opencode", "success").out.replace('"cost":0.0002', '"cost":0')
    assert OpenCode.read(Output(said, "", 0)).cost_usd is None


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (400, "API key not valid. Please pass a valid API key.", "auth"),
        (400, "Your credit balance is too low", "usage_limit"),
        (400, "unknown parameter rate_limit", "failed"),
        (429, "insufficient_quota", "usage_limit"),
        (402, "Payment Required", "usage_limit"),
        (None, "Quota exceeded. Check your plan and billing details.", "usage_limit"),
        (None, "You hit your spend cap set in your workspace.", "usage_limit"),
        (None, "stream disconnected before completion: stream closed", "overload"),
        (None, "stream disconnected before completion: error sending request", "unreachable"),
        (503, "over quota", "overload"),
        (None, "error sending request for url", "unreachable"),
        (None, "the prompt has 429 lines too many", "failed"),
    ],
)
def test_the_status_decides_before_the_words(status, text, cause):
    assert cause_of(status, text) == cause


@pytest.mark.parametrize("key", ["sk-ant-api03-Ab_c-1234", "AIzaSyA-b_1234567", "0a1b" * 8])
def test_what_looks_like_a_key_is_kept_out_of_errors(key):
    assert without_keys(f"Bad key: {key}, sorry.") == "Bad key: [key], sorry"


def test_claude_can_report_a_limit_and_still_exit_with_0():
    def read_with(**info):
        limit = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", **info}}
        result = {"type": "result", "is_error": False, "result": "You have hit your limit"}
        return Claude.read(Output(f"{json.dumps(limit)}\n{json.dumps(result)}", "", 0))

    trouble = read_with(resetsAt=datetime.now().timestamp() + 600)
    assert (trouble.cause, round(trouble.wait, -1)) == ("usage_limit", 600)
    assert read_with(isUsingOverage=True).text == "You have hit your limit"
