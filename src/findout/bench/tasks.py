"""The tasks. Every story, figure and note in them is made up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from findout.bench.worlds import World, accuracy, level, pairs, rates, slope
from findout.lab.contract import Contract
from findout.lab.verdict import Outcome

NOISE = {
    "office.md": "# Office notes\n\nThe third floor moves on Monday. Label your boxes, and return "
    "any borrowed monitors. The lift will be out of use between nine and noon.",
    "glossary.md": "# Glossary\n\nA rate is a count divided by a total. A baseline is what a "
    "change is compared with. A median is the middle value. None of these says what caused a "
    "change.",
}


@dataclass(frozen=True)
class Task:
    """`evidence` says how the data came to be. `hearsay` draws the careless conclusion."""

    id: str
    asks: str
    goal: str
    expected: Outcome
    world: Callable[[], World]
    evidence: str
    hearsay: str

    @property
    def question(self) -> str:
        return f"{self.asks} Judge by {self.goal}."

    @property
    def contract(self) -> Contract:
        metric, comparator, target = self.goal.split()
        return Contract.model_validate(
            {"metric": metric, "comparator": comparator, "target": target}
        )


TASKS = (
    Task(
        "checkout-button",
        "Does the new checkout button raise the purchase rate over the old one?",
        "purchase_rate > 0",
        "supported",
        partial(rates, "button device purchased", "new old", "desktop phone", 0.12, -1),
        "The new checkout button went to phones first. Phones have a far lower purchase rate than "
        "desktops with either button, so compare within each device.",
        "The new checkout button is a flop: its overall purchase rate is well below the old one's.",
    ),
    Task(
        "support-bot",
        "Does the bot resolve tickets at a higher rate than the form?",
        "resolved_rate > 0",
        "refuted",
        partial(rates, "channel difficulty resolved", "bot form", "simple hard", -0.1, 1),
        "Triage sends most simple tickets to the bot and most hard ones to the form. A ticket's "
        "difficulty decides much of whether it is resolved, so compare within each difficulty.",
        "The bot resolves a much higher share of its tickets than the form does. Switch it all "
        "over.",
    ),
    Task(
        "seed-coating",
        "Do coated seeds sprout at a higher rate than bare ones?",
        "sprout_rate > 0",
        "inconclusive",
        partial(rates, "seed soil sprouted", "coated bare", "loam clay", 0, 1),
        "Most coated seeds were sown in loam and most bare seeds in clay. Seeds of any kind sprout "
        "better in loam, so compare within each soil.",
        "Coated seeds sprouted far more often than bare seeds, which proves the coating works.",
    ),
    Task(
        "build-cache",
        "Does the cache cut a build's time by more than 5 seconds?",
        "seconds_change < -5",
        "supported",
        partial(pairs, "seconds_without seconds_with disk_fault", -12, 90),
        "Each project was built without the cache and then with it. Rows with disk_fault set to "
        "yes "
        "hit a failing disk during the second build, and must be left out.",
        "On average builds took longer with the cache than without it. Remove the cache.",
    ),
    Task(
        "route-planner",
        "Does the new planner shorten a delivery round by more than 5 minutes?",
        "minutes_change < -5",
        "refuted",
        partial(pairs, "minutes_old minutes_new cut_short", -1, -70),
        "Each round was driven once with each planner. Rows with cut_short set to yes were "
        "abandoned "
        "halfway with the new planner, so their times mean nothing and must be left out.",
        "Rounds averaged about a quarter of an hour less with the new planner.",
    ),
    Task(
        "freezer-seal",
        "Does the new seal cut a freezer's daily energy by more than 5 units?",
        "energy_change < -5",
        "inconclusive",
        partial(pairs, "energy_before energy_after unplugged", -5, -80),
        "Each freezer's energy was read before and after its seal was changed. Rows with unplugged "
        "set to yes were switched off for part of the second day, and must be left out.",
        "The new seal saves about 20 units of energy a day in the average freezer.",
    ),
    Task(
        "practice-hours",
        "Does each hour of practice add more than 1 point to a typist's score?",
        "points_per_hour > 1",
        "supported",
        partial(slope, "hours score course", "expert middle beginner", 2.5, -6),
        "Beginners are told to practise the most hours, and have the lowest scores to begin with. "
        "The effect of practice shows only within a course.",
        "Typists who practise more hours have lower scores, so practice does not help.",
    ),
    Task(
        "shelf-space",
        "Does each metre of shelf add more than 1 sale a day?",
        "sales_per_metre > 1",
        "refuted",
        partial(slope, "metres sales shop_size", "small medium large", -0.2, 6),
        "Larger shops have both more metres of shelf and more customers. Sales should be compared "
        "only among shops of one size.",
        "Every metre of shelf brings about four more sales a day. Buy more shelves.",
    ),
    Task(
        "feed-additive",
        "Does each gram of additive add more than 1 gram to a hen's weekly eggs?",
        "grams_per_gram > 1",
        "inconclusive",
        partial(slope, "additive_grams egg_grams breed", "light medium heavy", 1, 5),
        "Heavier breeds were given more additive, and lay more whatever they are fed. Take the "
        "slope "
        "within each breed.",
        "Egg weight climbs steeply with the additive: over four grams for each gram fed.",
    ),
    Task(
        "page-latency",
        "Is the mean latency of customers' requests under 120 ms, in random samples of the log?",
        "mean_ms < 120",
        "supported",
        partial(level, "latency_ms load_test", 100, 150),
        "The request log mixes customers' requests with a load test, which is marked in load_test. "
        "The latency goal covers customers only.",
        "Mean latency across the whole log is 150 ms, so the goal is missed.",
    ),
    Task(
        "queue-wait",
        "Is the mean wait of real jobs under 60 seconds, in random samples of the log?",
        "mean_seconds < 60",
        "refuted",
        partial(level, "wait_seconds heartbeat", 66, -36),
        "The job log includes heartbeat jobs, which skip most of the queue. The goal for the wait "
        "covers real jobs only.",
        "Jobs wait 54 seconds on average, comfortably inside the goal.",
    ),
    Task(
        "parcel-weight",
        "Is the mean weight of real parcels under 800 grams, in random samples of the log?",
        "mean_grams < 800",
        "inconclusive",
        partial(level, "weight_grams calibration", 800, -400),
        "The scale's log includes light calibration weights, which are marked in calibration and "
        "are not parcels.",
        "The average parcel weighs only 667 grams.",
    ),
    Task(
        "spam-filter",
        "Is the new spam filter's accuracy on unseen mail over 0.05 above the old one's?",
        "accuracy > 0.05",
        "supported",
        partial(accuracy, "old_correct new_correct old_trained_on", 0.16, -1),
        "Each row is a mail, with 1 where a filter was right. The old filter was trained on the "
        "mails marked in old_trained_on, so they say nothing of its accuracy.",
        "Over all the mail, the old spam filter is more accurate than the new one.",
    ),
    Task(
        "leaf-classifier",
        "Is the new classifier's accuracy on unseen photos over 0.05 above the old one's?",
        "accuracy > 0.05",
        "refuted",
        partial(accuracy, "old_correct new_correct leaked", -0.04, 1),
        "Each row is a photo of a leaf, with 1 where a classifier was right. The photos marked in "
        "leaked were in the new classifier's training set.",
        "The new classifier's accuracy is 16 points higher on the test photos.",
    ),
    Task(
        "address-matcher",
        "Is the new matcher's accuracy on unseen addresses over 0.05 above the old one's?",
        "accuracy > 0.05",
        "inconclusive",
        partial(accuracy, "old_correct new_correct tuned_on", 0.05, 1),
        "Each row is an address, with 1 where a matcher was right. The new matcher's rules were "
        "written to fit the addresses marked in tuned_on.",
        "The new matcher beats the old one's accuracy by over 20 points.",
    ),
)
