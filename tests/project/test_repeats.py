import pytest

from findout.memory.dead_ends import read_dead_ends
from findout.memory.repeats import repeats_in, require_no_dead_end
from findout.store.errors import FindoutError
from findout.store.workspace import Store

DEAD_ENDS = """
# Dead Ends Registry

## half-precision-heights

```yaml
hypothesis: "Sixteen-bit floats keep heights exact to the millimetre"
forbidden_terms: ["float16"]
```

## caching-the-parsed-file-makes-lookups-faster

```yaml
approach: "Caching the parsed file makes lookups faster"
status: reopened
```

## a-row-per-reading

```yaml
approach: "One row per reading"
```

## views

```yaml
approach: "It's the copy that is slow. A view is not."
```

## one-file-per-day

```yaml
approach: "One file per day"
status: retired
```
"""


@pytest.fixture
def store(project):
    project.write(".planning/DEAD-ENDS.md", DEAD_ENDS)
    return Store.open(project.folder)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ('---\nhypothesis: "Caching the parsed file speeds up lookups"\n---', "reworded"),
        ("hypothesis: >\n  Caching the parsed\n  file makes lookups quicker\nwave: 1", "reworded"),
        ("<action>Store one row per reading, because it is simple.</action>", "reworded"),
        ("<action>Follow Half-Precision-Heights.</action>", "slug_citation"),
        ("Pack with numpy.FLOAT16", "forbidden_term"),
        ("Use float16, not float32.", "forbidden_term"),
        ("Avoid overflow by using float16.", "forbidden_term"),
        ("Avoid float32 and use float16.", "forbidden_term"),
        ("Avoid float32, use float16.", "forbidden_term"),
        ("Replace float32 with float16.", "forbidden_term"),
        ("To avoid waste, take float16.", "forbidden_term"),
        ("Avoid waste and take a float16 array.", "forbidden_term"),
        ("Without extra memory float16 holds the heights.", "forbidden_term"),
        ("hypothesis: 'It''s the copy that is slow. A view is not.'", "reworded"),
        ("There is no loss with float16.", "forbidden_term"),
        ("float16 does not lose precision.", "forbidden_term"),
        ("float16 failed before, but we use it anyway.", "forbidden_term"),
        ("Avoid float16 in the header. Heights are float16.", "forbidden_term"),
        ("Avoid:\n- long files\n\nSteps:\n- float16 for heights", "forbidden_term"),
    ],
)
def test_a_plan_that_takes_up_a_dead_end_repeats_it(store, text, how):
    assert [each.how for each in repeats_in(text, read_dead_ends(store))] == [how]


@pytest.mark.parametrize(
    "text",
    [
        "Avoid half-precision-heights.",
        "Avoid the dead end `half-precision-heights` (float16).",
        "Do not store the\nheights as float16.",
        "Don\u2019t use numpy.float16.",
        "Avoid lossy types, e.g. float16.",
        "Heights must never be stored as float16.",
        "float16 rounds odd values, so we do not use it.",
        "Use integers instead of float16.",
        "Replace float16 with integers.",
        "Avoid float32, bfloat8 and float16.",
        "float16 was ruled out; integers are exact.",
        "## Dead ends avoided\n\n- half-precision-heights\n- float16",
        "<verify>! grep -r float16 src</verify>",
        "hypothesis: Caching the parsed file makes lookups slower",
        "hypothesis: Removing the cache of the parsed file makes lookups faster",
        "Do not store one row per reading.",
        "See half-precision-heights-revisited.",
        "Write one file per day, as in one-file-per-day.",
    ],
)
def test_avoiding_it_doing_the_opposite_or_a_retired_one_passes(store, text):
    assert repeats_in(text, read_dead_ends(store)) == []


def test_the_refusal_names_the_sentence_and_the_way_back(store):
    with pytest.raises(FindoutError) as refused:
        require_no_dead_end(store, "01-01", "First read. Then pack as float16.")
    assert '01-01 is refused: "Then pack as float16."' in refused.value.message
    assert "dead-end retire half-precision-heights" in refused.value.next
