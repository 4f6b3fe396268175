"""The pages in Chromium. Every test also fails on a request, a console message or an alert."""

import re
from contextlib import ExitStack
from decimal import Decimal

import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

from findout.decision.desk import Desk
from findout.decision.scoring import matrix_of, rank
from findout.report.operations import write_page
from findout.store.workspace import Store
from support import needs
from support.awkward import EVIL, FILE_NAME, FLOODS, RISE, SINKS
from support.workspaces import QUOTES

pytestmark = [needs.chromium, pytest.mark.slow]

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SHOW_ALL = """() => {
  for (const each of document.querySelectorAll(".view")) each.classList.add("shown");
  for (const each of document.querySelectorAll("details")) each.open = true;
}"""
# By WCAG's formula: each text against the nearest background behind it.
CONTRASTS = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((each) => each / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, at) => sum + c * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (each) => {
    const colour = getComputedStyle(each).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(each.parentElement) : colour;
  };
  const hasText = (each) => [...each.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
  return [...document.body.querySelectorAll(":not(script)")].filter(hasText).map((each) => {
    const style = getComputedStyle(each);
    const pair = [each.matches("text") ? style.fill : style.color, behind(each)].map(light);
    return [Math.max(...pair) / Math.min(...pair), each.outerHTML.slice(0, 80)];
  });
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs.CHROMIUM, args=FLAGS)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture
def visit(browser, written):
    untoward = []

    def visit(workspace, subject=None, **options):
        path = written / f"{workspace.folder.name}-{subject}.html"
        if not path.exists():
            write_page(Store.open(workspace.folder), path, subject)
        page = pages.enter_context(browser.new_page(**options))
        page.on("request", lambda asked: asked.url == path.as_uri() or untoward.append(asked.url))
        for event in ("console", "pageerror", "dialog", "popup"):
            page.on(event, lambda what: untoward.append(what))
        page.goto(path.as_uri())
        return page

    visit.untoward = untoward
    with ExitStack() as pages:
        yield visit
    assert untoward == []


def focused(page):
    return page.locator(":focus")


def test_hostile_text_stays_text_everywhere(visit, awkward):
    page = visit(awkward)
    page.evaluate(SHOW_ALL)
    assert page.evaluate("window.pwned") is None
    assert page.locator("script").count() == 1
    assert page.locator("img, iframe, object, link, form, [style], [src]").count() == 0
    names = page.evaluate("[...document.querySelectorAll('*')].flatMap(e => e.getAttributeNames())")
    assert not [name for name in names if name.startswith("on")]
    for link in page.evaluate("[...document.links].map(each => each.getAttribute('href'))"):
        assert re.fullmatch(r"#[a-z0-9-]+|https://localhost/.*", link)
    assert page.title().startswith(EVIL)
    for place in [
        "h1",
        "h3",
        "mark",
        "pre",
        ".diff",
        ".matrix",
        ".box",
        ".cases",
        ".dropped",
        ".progress",
        ".prose",
    ]:
        assert any(EVIL in each for each in page.locator(place).all_text_contents()), place
    assert FILE_NAME in " ".join(page.locator("summary").all_text_contents())
    assert page.locator(".totals li").first.get_attribute("data-title") == f"A {EVIL}"
    expect(page.locator(".rationale")).to_contain_text("[go](javascript:alert())")
    page.locator(".weight input").first.fill("0.5")
    expect(page.locator(".what-if")).to_contain_text(EVIL)


def test_its_policy_would_stop_markup_that_got_in(visit, awkward, site):
    page = visit(awkward)
    page.evaluate(
        """(url) => new Promise((done) => {
          const script = document.createElement("script");
          script.textContent = "window.pwned = true";
          document.body.append(script, Object.assign(new Image(), { src: url, onerror: done }));
        }).then(() => fetch(url)).catch(() => {})""",
        site.add("/x", "x"),
    )
    assert page.evaluate("window.pwned") is None
    assert not site.requests
    assert any("Content Security Policy" in str(each) for each in visit.untoward)
    visit.untoward.clear()


def test_a_citation_opens_its_own_quote_and_escape_closes_it(visit, awkward):
    page = visit(awkward, awkward.survey)
    markers, reader = page.locator(".gist .cite, .report .cite"), page.locator("dialog")
    assert markers.all_text_contents() == ["1", "1", "1a", "1b"]
    for marker, quote in zip(markers.all(), (RISE, FLOODS, FLOODS, SINKS), strict=True):
        marker.press("Enter")
        expect(reader.locator(".wanted mark")).to_have_text(quote)
        expect(focused(page)).to_have_text("Close")
        page.keyboard.press("Escape")
        expect(reader).to_be_hidden()
        expect(marker).to_be_focused()
    markers.first.click()
    expect(reader.locator("blockquote")).to_contain_text(f"Before it. {RISE} After it.")
    page.mouse.click(5, 5)
    expect(reader).to_be_hidden()


def test_a_decision_leads_down_to_quotes_and_trials_and_back(visit, rich):
    page = visit(rich, "decision")
    reader = page.locator("dialog")
    page.locator(".matrix .chip", has_text=rich.findings["confirmed"]).click()
    paper = reader.locator(".citation", has_text=QUOTES["paper"])
    for said in ("page 2", "tier: secondary", "verified, local", "docs/paper.pdf"):
        expect(paper).to_contain_text(said)
    reader.get_by_role("button", name="Close").click()
    chip = page.locator(".matrix .chip", has_text=rich.findings["thread"])
    chip.click()
    reader.get_by_role("link", name="See the trials").click()
    expect(focused(page).locator("h3")).to_have_text("The ring queue is faster")
    expect(focused(page).locator("h3")).to_be_in_viewport()
    expect(page.locator(".matrix")).to_be_hidden()
    focused(page).locator("summary", has_text="Trials").press("Enter")
    expect(page.locator(".trials:visible tbody tr")).to_have_count(7)
    page.go_back()
    expect(chip).to_be_focused()
    expect(chip).to_be_in_viewport()


def test_the_what_if_agrees_with_the_scoring_ties_included(visit, awkward):
    page = visit(awkward, "decision")
    matrix = matrix_of(Desk(Store.open(awkward.folder)).state())
    sliders, said = page.locator(".weight input"), page.locator(".what-if p")

    def shown():
        ranks, totals = (page.locator(f".totals .{n}").all_inner_texts() for n in ("rank", "total"))
        return [(int(r), Decimal(total)) for r, total in zip(ranks, totals, strict=True)]

    recorded, criteria, told = shown(), list(matrix.criteria), []
    assert [each for each, _ in recorded] == [1, 1, 3]
    for at, weight in ((0, 0.11), (2, 0.31), (2, 0.6), (3, 0), (0, 0.6), (0, 0), (1, 0), (2, 0)):
        sliders.nth(at).fill(str(weight))
        criteria[at] = criteria[at].model_copy(update={"weight": weight})
        again = {each.slug: each for each in rank(criteria, matrix.ranked).ranked}
        expected = (again[each.slug] for each in matrix.ranked)
        assert shown() == [(each.rank, Decimal(str(each.total))) for each in expected]
        told.append(said.inner_text().replace(f" {EVIL}", ""))
    assert told[0] == "What if: A would win instead. The record is unchanged."
    assert told[1].startswith("What if: A and B would tie.")
    assert told[4].startswith("What if: C would win")
    assert told[-1].startswith("What if: A and B and C would tie.")
    page.get_by_role("button", name="Reset").click()
    assert shown() == recorded
    expect(said).to_have_text("These are the recorded weights.")
    expect(page.locator(".was:visible")).to_have_count(0)


def test_the_keyboard_reaches_everything_in_order_and_can_move_a_weight(visit, rich):
    page = visit(rich, "decision")
    controls = page.locator(":is(a[href], button, input, summary, [tabindex='0']):visible")
    in_order = controls.evaluate_all("all => all.map(each => each.outerHTML)")
    for expected in in_order:
        page.keyboard.press("Tab")
        about = "[document.activeElement].flatMap(e => [e.outerHTML, getComputedStyle(e).outline])"
        html, outline = page.evaluate(about)
        assert html == expected
        assert "solid 2px" in outline
    page.get_by_label("the weight of Ease").press("End")
    expect(page.locator(".what-if")).to_contain_text("List queue would win instead")


def test_the_workspace_leads_into_each_part_and_its_graph_traces_a_chain(visit, rich):
    page = visit(rich)
    links = page.locator(".questions a")
    expect(links).to_have_count(len(rich.threads) + 3)
    for link in links.all():
        question = link.inner_text()
        link.click()
        expect(page.locator("h1:visible")).to_have_text(question)
        page.go_back()
        expect(link).to_be_focused()
    page.locator(".box a", has_text="Queues compared").focus()
    assert page.locator(".box.lit .label").all_inner_texts() == [
        "Which queue do we use?",
        "Ring queue",
        "The ring queue sustains 4,200 messages a second",
        "Queues compared",
    ]
    page.get_by_role("link", name="Evidence", exact=True).click()
    page.get_by_label("Filter the findings").fill("supplied RESTARTED")
    expect(page.locator(".finding:visible")).to_have_count(1)


@pytest.mark.parametrize("name", ["rich", "awkward"])
def test_a_phone_never_scrolls_sideways(visit, request, name):
    page = visit(request.getfixturevalue(name), viewport={"width": 360, "height": 640})
    page.evaluate(SHOW_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".matrix .chip").first.click()
    assert page.locator("dialog").evaluate("each => each.scrollWidth") == 360


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, awkward, scheme):
    page = visit(awkward, color_scheme=scheme)
    page.evaluate(SHOW_ALL)
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 60) == (scheme == "dark")
    contrasts = page.evaluate(CONTRASTS)
    assert len(contrasts) > 500
    assert [each for each in contrasts if each[0] < 4.5] == []


@pytest.mark.parametrize("scripts", [True, False])
def test_print_hides_nothing(visit, rich, scripts):
    page = visit(rich, "decision", java_script_enabled=scripts, color_scheme="dark")
    if scripts:
        page.locator(".matrix .chip").first.click()
    sheets = pypdfium2.PdfDocument(page.pdf())
    text = " ".join(" ".join(each.get_textpage().get_text_range() for each in sheets).split())
    for hidden in (*QUOTES.values(), 'echo "latency: 12.', "ESTIMATE SO FAR", "The record holds"):
        assert hidden in text
    assert "Reset" not in text
    assert sheets[0].render(scale=0.2).to_numpy().mean() > 200


def test_it_reads_without_scripts(visit, rich):
    page = visit(rich, "decision", java_script_enabled=False)
    expect(page.locator(".view:not(:visible), input:visible, button:visible")).to_have_count(0)
    assert page.locator(".total").all_inner_texts() == ["79", "47"]
    page.locator(".findings li", has_text="drops 3.5%").locator(".cite").click()
    expect(page.locator(":target mark")).to_have_text(QUOTES["page"])
    expect(page.locator(":target mark")).to_be_in_viewport()
