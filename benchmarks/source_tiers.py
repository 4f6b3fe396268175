"""The tiers beside Lin et al.'s ratings of news sites. No rule was taken from or tuned on them."""

import csv
import sys
from collections import defaultdict
from statistics import mean

from scipy.stats import spearmanr

from findout.web.quality.rating import TIERS, Rater
from public_data import DATA


def by_ending(domain: str) -> int:
    return 9 if domain.partition("/")[0].endswith((".gov", ".edu")) else 5


def main() -> int:
    with (DATA / "domains/lin2023.csv").open(encoding="utf-8") as file:
        rated = {row["domain"]: float(row["pc1"]) for row in csv.DictReader(file)}
    rater = Rater()
    scores = {domain: rater.rate(f"https://{domain}").score for domain in rated}
    by_score = defaultdict(list)
    for domain, score in scores.items():
        by_score[score].append(rated[domain])
    print("| tier | sites | their mean rating | rated below 0.5 |\n|---|---|---|---|")
    for score, tier in TIERS.items():
        if ratings := by_score[score]:
            low = sum(rating < 0.5 for rating in ratings) / len(ratings)
            print(f"| {tier} ({score}) | {len(ratings):,} | {mean(ratings):.2f} | {low:.0%} |")
    print(f"\n| rule | sites off General | Spearman on those | on all {len(rated):,} |")
    print("|---|---|---|---|")
    overall = {}
    for name, given in (
        (".gov and .edu only", {domain: by_ending(domain) for domain in rated}),
        ("findout", scores),
    ):
        moved = [domain for domain in rated if given[domain] != 5]
        on_moved = [given[domain] for domain in moved]
        among = (
            f"{spearmanr(on_moved, [rated[domain] for domain in moved]).statistic:.2f}"
            if len(set(on_moved)) > 1
            else "n/a"
        )
        overall[name] = spearmanr(list(given.values()), list(rated.values())).statistic
        print(f"| {name} | {len(moved)} | {among} | {overall[name]:.2f} |")
    above = [rating for score in (10, 9, 7) for rating in by_score[score]]
    met = mean(above) > mean(by_score[5]) > mean(by_score[3]) and overall["findout"] == max(
        overall.values()
    )
    print(
        f"\nTarget {'met' if met else 'MISSED'}: above, at and below General in order, and no "
        "worse than the baseline."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
