"""Roadmaps as people edit them, and where a project's files are."""

import re
from dataclasses import replace

import pytest

from findout.project.files.layout import Layout
from findout.project.files.roadmap import Phase, parse_roadmap, read_roadmap
from findout.project.files.roadmap_writing import add_phases, mark_phase, roadmap_text
from findout.store.errors import FindoutError
from findout.store.workspace import Store

PATH = ".planning/ROADMAP.md"
ROADMAP = """\
# Roadmap: shop

A note of mine.

- [x] **Phase 1: Basket** - hold items
- [ ] **Phase 2: Checkout** - take money
- [ ] **Phase 3: Café receipts**

### Phase 1: Basket
**Goal**: Items stay in the basket
**Depends on**: Nothing (first phase)

### Phase 2: Checkout
**Goal:** A basket can be paid for
**Depends on:** Phase 1
**Requirements:** [REQ-01, REQ-02]
**Success Criteria** (what must be true):
  1. A card is charged once
  2. A refusal is shown

### Phase 3: Café receipts
**Goal**: Receipts are sent
**Depends on**: Phase 2

## Progress

| Phase | Plans Complete | Status | Completed |
|---|---|---|---|
| 1. Basket | 1/1 | Complete | 2026-01-02 |
| 2. Checkout | 0/0 | Not started | - |
"""


def layout_of(project):
    return Layout.of(Store.open(project.folder))


def read(project, text=ROADMAP):
    project.write(PATH, text)
    return read_roadmap(layout_of(project))


def meaning(roadmap):
    return [replace(each, text="", line=0) for each in roadmap.phases]


def test_every_field_is_read(project):
    roadmap = read(project)
    assert (roadmap.warnings, [each.ticked for each in roadmap.phases]) == (
        (),
        [True, False, False],
    )
    assert meaning(roadmap)[1] == Phase(
        "2",
        "Checkout",
        "A basket can be paid for",
        ("1",),
        requirements=("REQ-01", "REQ-02"),
        success_criteria=("A card is charged once", "A refusal is shown"),
    )


@pytest.mark.parametrize(
    "saved",
    [
        ROADMAP.replace("\n", "\r\n").encode("utf-8-sig"),
        ROADMAP.encode("utf-16"),
        ROADMAP.replace(" ", "\xa0"),
        ROADMAP.encode("cp1252"),
        ROADMAP.replace("### Phase ", "## Phase 0"),
        ROADMAP.replace("Phase 2: ", "Phase 2 \u2014 "),
        ROADMAP.replace("- [x]", "* [X]").replace("**", ""),
        ROADMAP.replace("\n**", "\n- **"),
        ROADMAP.replace("can be paid", "can be\npaid"),
        ROADMAP.replace("Depends on:** Phase 1", "Depends on:** the Basket"),
        ROADMAP.replace("**Phase 2: Checkout**", "**Phase 2**: Checkout"),
        ROADMAP + "\n<!--\n### Phase 2: Old\n-->\n```\n### Phase 9: Example\n```\n",
        ROADMAP + "\n#### Phase 2 notes\n",
    ],
    ids=range(13),
)
def test_other_ways_to_save_or_type_it(project, saved):
    assert meaning(read(project, saved)) == meaning(read(project))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("### Phase 3: Café", "### Phase 2: Café", ":21: phase 2 is here a second time"),
        ("**Phase 3: Café", "**Phase 4: Café", ":7: the checklist makes 'Café receipts' phase 4"),
        ("on**: Phase 2", "on**: Phase 7", ":21: phase 3 depends on phase 7"),
        ("on**: Phase 2", "on**: the weather", ":21: phase 3 depends on 'the weather'"),
        ("Nothing (first phase)", "Phase 3", "circle (1 needs 3 needs 2 needs 1)"),
        ("A note", "<<<<<<< HEAD\nA note", ":3: git has left a conflict"),
    ],
)
def test_what_is_ambiguous_is_refused_at_its_line(project, old, new, said):
    with pytest.raises(FindoutError) as refused:
        read(project, ROADMAP.replace(old, new))
    assert "ROADMAP.md:" in refused.value.message
    assert said in refused.value.message


def test_a_checklist_and_sections_that_differ_lose_no_phase(project):
    text = ROADMAP.replace("**Phase 3: Café receipts**", "**Phase 2.1: Refunds** - give it back")
    roadmap = read(project, text.replace("**Phase 1: Basket", "**Phase 1: Cart"))
    assert [each.name for each in roadmap.phases] == [
        "Basket",
        "Checkout",
        "Refunds",
        "Café receipts",
    ]
    assert roadmap.phase("02.1").goal == "give it back"
    assert [each.split(".md:")[1].split(":")[0] for each in roadmap.warnings] == ["5", "7", "21"]


@pytest.mark.parametrize("line", ["### Phase 3a: Tax", "# Phase 4: Tax", "- [ ] Phase IV: Tax"])
def test_what_only_looks_like_a_phase_is_named(project, line):
    (warning,) = read(project, f"{line}\n{ROADMAP}").warnings
    assert "ROADMAP.md:1: this is not read as a phase" in warning


def test_ranges_shipped_phases_and_the_order_of_work(project):
    text = "<details>\n\n### Phase 1: Old\n</details>\n\n" + "".join(
        f"## Phase {n}: P{n}\nDepends on: {on}\n\n"
        for n, on in ((2, "Phase 1, Phase 10"), (3, "none"), (10, "-"), (11, "Phases 2-10 (all 3)"))
    )
    ordered = read(project, text).in_dependency_order()
    assert [(each.number, each.depends_on) for each in ordered] == [
        ("3", ()),
        ("10", ()),
        ("2", ("10",)),
        ("11", ("2", "3", "10")),
    ]


def test_a_renumbered_phase_does_not_take_anothers_plans(project):
    project.write(".planning/milestones/v1/phases/01-checkout/PLAN.md", "A plan")
    with pytest.raises(FindoutError, match="'Checkout' is phase 2 here") as refused:
        read(project)
    assert "02-checkout" in refused.value.next


def test_marking_a_phase_changes_nothing_else(project):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    path = project.write(PATH, saved(ROADMAP))
    for date in ("2026-02-03", "2026-09-09"):
        mark_phase(layout_of(project), "2", done=True, plans={"02-01": ("Pay", True)}, date=date)
    assert path.read_bytes() == saved(
        ROADMAP.replace("[ ] **Phase 2", "[x] **Phase 2")
        .replace("is shown\n", "is shown\n\nPlans:\n- [x] 02-01: Pay\n")
        .replace("0/0 | Not started | -", "1/1 | Complete | 2026-02-03")
    )


def test_what_is_written_reads_back_and_stays_text(project):
    odd = Phase("4", "A | *b* <details>", "Use `x` [y]", ("3",), success_criteria=("## No",))
    before = meaning(read(project))
    add_phases(layout_of(project), [odd])
    added = read_roadmap(layout_of(project))
    assert (meaning(added), added.warnings) == ([*before, odd], ())
    assert meaning(read(project, roadmap_text("shop", "v1", added.phases))) == [*before, odd]
    text = project.read(PATH)
    with pytest.raises(FindoutError, match="second time"):
        add_phases(layout_of(project), [odd])
    assert project.read(PATH) == text


def test_an_added_phase_stands_in_its_place(project):
    read(project)
    add_phases(layout_of(project), [Phase("1.1", "Mend"), Phase("0", "Start")])
    names = re.findall(r"(?:\d: |\d\. )(Start|Basket|Mend|Checkout)", project.read(PATH))
    assert names == ["Start", "Basket", "Mend", "Checkout"] * 3


def test_a_split_file_is_read_and_edited_in_its_parts(project):
    whole, at = meaning(read(project)), ROADMAP.index("### Phase 3")
    stub = "<!-- GRD-INDEX -->\n- [1](./ROADMAP-part1.md)\n- [2](./ROADMAP-part2.md)\n"
    project.write(".planning/ROADMAP-part1.md", ROADMAP[:at])
    with pytest.raises(FindoutError, match=r"part2\.md is missing"):
        read(project, stub)
    project.write(".planning/ROADMAP-part2.md", ROADMAP[at:])
    assert meaning(read(project, stub)) == whole
    mark_phase(layout_of(project), "2", done=True, plans={"02-01": ("Pay", True)})
    assert project.read(PATH) == stub
    assert "02-01: Pay" in project.read(".planning/ROADMAP-part1.md")
    assert project.read(".planning/ROADMAP-part2.md").startswith("### Phase 3")
    project.write(".planning/ROADMAP-part2.md", ROADMAP[at:].replace(": Phase 2", ": Phase 8"))
    with pytest.raises(FindoutError, match=r"part2\.md:1: "):
        read(project, stub)


def test_which_milestone_is_current(project):
    steps = (
        ("config.json", "{}", "anonymous"),
        ("ROADMAP.md", "- v0.2 Old (shipped)\n- **v0.3 New** (In progress)", "v0.3"),
        ("milestones/v0.1/phases/01-a/PLAN.md", "", "v0.1"),
        ("STATE.md", "- **Milestone:** ../../v2.0 Next", "v2.0"),
    )
    for name, text, milestone in steps:
        project.write(f".planning/{name}", text)
        assert layout_of(project).milestone == milestone


def test_folders_archives_and_bare_names(project):
    for name in ("v1/phases/10-c/10-02-PLAN", "v1/phases/02.1-b/PLAN", "v1-phases/02-a/02-PLAN"):
        project.write(f".planning/milestones/{name}.md", "")
    project.write(".planning/milestones/v1/phases/02.1-b/SUMMARY.md", "")
    folders = layout_of(project).folders
    assert [(number, *each.plans) for number, each in folders.items()] == [
        ("2", "02-01"),
        ("2.1", "02.1-01"),
        ("10", "10-02"),
    ]
    assert folders["2.1"].summary_path("02.1-01").exists()
    project.write(".planning/milestones/v1/phases/2-again/PLAN.md", "")
    with pytest.raises(FindoutError, match="are both phase 2"):
        layout_of(project).folder("2")


def test_a_field_in_a_plain_list_ends_where_the_next_one_starts(tmp_path):
    fields = "- Depends on: 1\n- Goal: Merge 2 lists\n- Success criteria:\n  - Speed: at once\n"
    text = f"## Phase 1: A\n\n## Phase 2: B\n\n## Phase 3: C\n{fields}- Duration: a week\n"
    phase = parse_roadmap(text, tmp_path).phase(3)
    assert (phase.depends_on, phase.goal) == (("1",), "Merge 2 lists")
    assert (phase.success_criteria, phase.duration) == (("Speed: at once",), "a week")
