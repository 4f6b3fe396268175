import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout.memory.likeness import says_the_same
from support import searches
from support.answers import design_printing, script

pytestmark = pytest.mark.slow

DEAD_ENDS = ".planning/DEAD-ENDS.md"
REFUTED = "Caching the tokenizer makes parsing faster"
REWORDED = "Parsing is sped up by caching the tokenizer."
OPPOSITE = "Caching the tokenizer makes parsing slower"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (REFUTED, REWORDED),
        (REFUTED, "Memoising the tokenizer will reduce parsing time"),
        (
            "Using a set instead of a list speeds up lookups",
            "Replacing the list with a set makes lookups faster",
        ),
        (
            "Four workers cut memory use by 30%",
            "With 4 workers, memory usage is reduced by 30 percent",
        ),
        ("Fourteen workers lower the latency", "14 workers lower the latency"),
        ("Tiling cuts misses by 5%-10%", "Tiling cuts misses by 5%\u201310%"),
        ("Varints need under 1.2 bytes each", "Each varint takes fewer than 1.20 bytes"),
        ("Gradient clipping stabilizes training", "Clipping the gradients will stabilise training"),
        ("Removing stop words improves recall", "Stop word removal improves recall"),
        ("Reranking raises the score", "Re-ranking increases the score"),
        ("Sorting doesn't help", "Sorting does not help"),
        ("Dropout improves accuracy", "Adding dropout increases the accuracy"),
        ("A set is faster than a list for lookups", "For lookups, sets are quicker than lists"),
        ("Tiling halves the miss count", "The number of misses is cut in half by tiling"),
        ("Heaps are faster than lists", "Lists are slower than heaps"),
        ("缓存更快", "缓存更快。"),
    ],
)
def test_a_rewording_is_a_repeat(earlier, later):
    assert says_the_same(earlier, later)
    assert says_the_same(later, earlier)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (REFUTED, OPPOSITE),
        (REFUTED, "Caching the tokenizer does not make parsing faster"),
        (REFUTED, "Caching the grammar makes parsing faster"),
        ("A batch of 32 lowers the loss", "A batch of 64 lowers the loss"),
        ("Going from 32 to 64 lowers the loss", "The loss falls on going from 64 to 32"),
        ("A set is faster than a list", "Lists are quicker than sets"),
        ("Caching makes parsing faster", "Parsing makes caching faster"),
        ("Caching makes parsing faster", "Parsing speeds up caching"),
        (
            "Filtering spam from the training set lowers loss",
            "Spam in the training set lowers loss",
        ),
        ("Smoking causes stress", "Stress causes smoking"),
        ("More layers reduce the loss", "Fewer layers increase the loss"),
        ("Increasing the rate reduces the loss", "Reducing the rate increases the loss"),
        ("Sorted input compresses well", "Unsorted input compresses well"),
        ("Training with dropout converges", "Training without dropout converges"),
        ("Plan A lowers the mean error rate", "Plan B lowers the mean error rate"),
        ("A rewrite in C is faster", "A rewrite in C++ is faster"),
        ("The offset is -3", "The offset is 3"),
        ("Python 3.1 is faster", "Python 3.10 is faster"),
        ("Adding an index speeds up the slow query", "Removing an index speeds up the slow query"),
        ("Stress is caused by smoking", "Stress causes smoking"),
        ("Removing a lock and adding a queue helps", "Adding a lock and removing a queue helps"),
        ("More shards lower the load", "Larger shards lower the load"),
        ("Heaps are faster than lists", "Heaps are slower than lists"),
        ("A < B", "A > B"),
        ("缓存更快", "缓存不更快"),
    ],
)
def test_another_claim_is_not(earlier, later):
    assert not says_the_same(earlier, later)
    assert not says_the_same(later, earlier)


@given(st.text(max_size=60), st.integers(0, 999))
def test_any_text_repeats_itself_and_not_with_another_number(text, number):
    assert says_the_same(f"{number} of {text}", f" {number}  of {text}")
    assert not says_the_same(f"{number}000 kg {text}", f"{number + 1}123456 kg {text}")


def proposing(project, *statements, mode="search", score=0.9, **options):
    ideas = [{"statement": each, "rationale": "It might."} for each in statements]
    replies = script(mode, hypothesize=ideas, design=[design_printing(score)])
    backend = project.scripted_model(**replies)
    return project.workspace.research("What helps?", backend=backend, gates=False, **options)


def refute(project):
    return project.run_plan({"statement": REFUTED, "run": "echo score: 0.125"})


def test_a_repeat_is_turned_back_and_its_opposite_runs(project):
    refute(project)
    thread = proposing(project, REWORDED, OPPOSITE)
    assert [each.hypothesis for each in thread.iterations] == [OPPOSITE]
    assert len(project.asked("design")) == 1
    assert f"- {REWORDED} (repeats: {REFUTED}" in project.asked("hypothesize")[1]["prompt"]


def test_a_plan_may_be_run_twice(project):
    assert [refute(project).status, refute(project).status] == ["refuted", "refuted"]


def test_a_search_ends_when_it_only_repeats_itself(project):
    thread = proposing(project, REFUTED, REWORDED, score=0)
    assert (thread.status, len(thread.iterations)) == ("exhausted", 1)
    assert len(project.journal("turned_back")) == 3


def test_an_inconclusive_idea_may_be_tried_again(project):
    project.run_plan({"statement": REFUTED, "run": "false"})
    assert proposing(project, REFUTED).status == "supported"


@pytest.mark.parametrize("mode", ["test", "search"])
def test_it_runs_once_a_person_retires_the_dead_end(project, mode):
    refute(project)
    thread = proposing(project, REWORDED, mode=mode)
    assert (thread.status, thread.error.code) == ("failed", "dead_end")
    assert "0.125" in thread.error.message
    assert not project.asked("design")
    assert project.cli("dead-end", "retire", "caching-the", "--reason", "New parser").status == 0
    assert project.workspace.resume(thread.id).status == "supported"
    project.cli("dead-end", "reopen", "caching-the")
    assert project.cli("dead-end", "check", REWORDED).status == 1


BY_HAND = """\
# Mine

## floats

Café notes.

```yaml
# a comment
hypothesis: Half floats are exact
forbidden_terms: [Float16]
evidence:
- check: "2049 came back as 2048"
owner: me
```

## Only prose

It failed.
"""


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_an_entry_is_edited_in_place(project, encoding, line_end):
    from findout.memory import operations
    from findout.store.workspace import Store

    store = Store.open(project.folder)
    path = project.write(DEAD_ENDS, BY_HAND.replace("\n", line_end).encode(encoding))
    assert not operations.check(store, "Store them as float16").ok
    operations.retire(store, "floats", 'It: "changed"\nstatus: active')
    assert operations.retire(store, "Only", "No matter").status == "retired"
    entry = operations.add(store, "Half floats are exact", "02", ["again"])
    assert (entry.status, entry.evidence) == ("retired", ("2049 came back as 2048", "again"))
    assert operations.check(store, "Store them as float16").ok
    lines = path.read_bytes().decode(encoding).split(line_end)
    assert set(BY_HAND.split("\n")) - set(lines) == {'- check: "2049 came back as 2048"'}
    assert "  - {check: 2049 came back as 2048}" in lines


def test_bad_input_changes_nothing(project):
    broken = "## mine\n\n```yaml\napproach: [unclosed\n```\n"
    project.write(DEAD_ENDS, broken)
    for arguments, code in (
        (("retire", "mine", "--reason", "x"), "bad_dead_end"),
        (("reopen", "mien"), "no_such_dead_end"),
        (("add", "--approach", "x", "--phase", "1", "--verdict", "inconclusive"), "not_refuted"),
        (("add", "--approach", " ", "--phase", "1"), "usage"),
    ):
        assert project.cli("dead-end", *arguments, "--json").json["error"]["code"] == code
    assert project.read(DEAD_ENDS) == broken


def test_an_agents_refuted_edit_is_not_run_again_though_its_summaries_are_all_alike(project):
    searches.commit_program(project)
    worse, better = (f"{searches.setting('first', n)}; echo Tune the first step" for n in (50, 1))
    agent = searches.scripted_agent(project, worse, worse, worse, better)
    flags = (*searches.FLAGS, "--backend", agent, "--max-iterations", 2, "--no-gates", "--json")
    outcomes = [
        each["cause"] or each["verdict"]
        for _ in range(2)
        for each in project.cli("research", "Cheaper?", *flags).json["iterations"]
    ]
    assert outcomes == ["refuted", "dead_end", "dead_end", "supported"]
