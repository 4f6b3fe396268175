"""Choosing the contract's rule, and drawing trials until it can decide."""

from collections.abc import Iterable

from findout.lab.contract import Contract, Design
from findout.lab.rules.base import Rule
from findout.lab.rules.fixed import Deterministic, TTest
from findout.lab.rules.sign import SignTest
from findout.lab.verdict import Verdict
from findout.store.records import KeyProblem


def rule_for(contract: Contract, experiments: int) -> Rule:
    """A fresh rule with its share of alpha. Refuses a contract that could never be decided."""
    alpha = contract.alpha / experiments
    rule: Rule
    if contract.range:
        from findout.lab.rules.betting import BoundedMean  # numpy is slow to import

        low, high = contract.range
        if not low < contract.target < high:
            raise KeyProblem(f"must lie strictly between {low:g} and {high:g}", "target")
        rule = BoundedMean(contract, alpha, contract.range)
    elif contract.assume:
        rule = TTest(contract, alpha)
    elif contract.deterministic:
        rule = Deterministic(contract, alpha)
    else:
        rule = SignTest(contract, alpha)
    if (fewest := rule.fewest_trials()) > contract.max_trials:
        shared = f" shared by {experiments} experiments" if experiments > 1 else ""
        raise KeyProblem(
            f"{contract.max_trials} can never give a verdict at alpha {contract.alpha:g}{shared}; "
            f"use at least {fewest}",
            "max_trials",
        )
    return rule


def require_decidable(contract: Contract, design: Design, experiments: int) -> None:
    contract.require_suits(design)
    if design != "table":
        rule_for(contract.on_values_of(design), experiments)


def judge(values: Iterable[float | None], contract: Contract, experiments: int = 1) -> Verdict:
    rule = rule_for(contract, experiments)
    for value in values:
        rule.add(value)
        if rule.settled:
            return rule.verdict()
    verdict = rule.verdict()
    if verdict.cause == "too_close" or not rule.trials:
        why = f"the values ran out after {rule.trials}, before the rule could decide."
        return verdict.withheld("too_few_trials", why)
    return verdict
