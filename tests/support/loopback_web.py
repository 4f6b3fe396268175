"""A web made from the public data, a search engine over it, and scripted surveys of it."""

import gzip
import html
import json
import math
import re
import shlex
import sys
from collections import Counter, defaultdict
from pathlib import Path

from findout.agents.watcher import Watcher
from findout.store.markdown import unescape
from findout.store.workspace import Store
from findout.survey.run import operations


def _words(text):
    return set(re.findall(r"[a-z]{3,}", text.lower()))


def build_web(services, data, abstracts=600):
    """SciFact's abstracts and the saved news pages. Gives the titles of each, to ask about."""
    pages = {}
    with gzip.open(data / "retrieval/scifact/corpus.jsonl.gz", "rt", encoding="utf-8") as file:
        for line, _ in zip(file, range(abstracts), strict=False):
            paper = json.loads(line)
            title, text = paper["title"], paper["text"]
            url = services.page(f"/papers/{paper['id']}", html.escape(title), html.escape(text))
            pages[url] = title, text
    papers = [title for title, _ in pages.values()]
    for name, truth in json.loads((data / "web-pages/ground-truth.json").read_bytes()).items():
        markup = gzip.decompress((data / f"web-pages/{name}.html.gz").read_bytes()).decode()
        url = services.reply(f"/news/{name}", markup, Content_Type="text/html; charset=utf-8")
        pages[url] = " ".join(truth["articleBody"].split()[:12]), truth["articleBody"]
    holding = defaultdict(list)
    for url, (title, text) in pages.items():
        for word in _words(f"{title} {text}"):
            holding[word].append(url)

    def search(request):
        scores = Counter()
        for word in sorted(_words(request.fields["query"]) & holding.keys()):
            scores.update(dict.fromkeys(holding[word], math.log(len(pages) / len(holding[word]))))
        best = sorted(scores, key=scores.get, reverse=True)
        return {
            "results": [
                {"url": url, "title": pages[url][0], "content": pages[url][1][:200]}
                for url in best[: request.fields["max_results"]]
            ]
        }

    services.reply("tavily", search)
    news = [title for title, _ in list(pages.values())[len(papers) :] if title.isascii()]
    return papers, news


def survey_with_inventions(folder, topics, effort):
    """The survey, and everything that its model said."""
    topics = [" ".join(re.findall(r"[A-Za-z]+", topic)) for topic in topics]
    aspects = [{"question": f"{t}?", "broad_query": " ".join(t.split()[:6])} for t in topics]
    (folder / "plan.json").write_text(json.dumps({"effort": effort, "aspects": aspects}))
    model = [sys.executable, "-S", str(Path(__file__).with_name("inventing_model.py")), str(folder)]
    request = operations.Request("What is known?", backend=f"command:{shlex.join(model)}")
    survey = operations.start(Store.open(folder), request, operations.watched_by(Watcher()))
    assert survey.status == "done", survey.error
    return survey, [json.loads(line) for line in (folder / "said.jsonl").read_text().splitlines()]


def _bare(text):
    return re.sub(
        r"\s+", " ", re.sub(r" ?([\[\u27e6][\d,; \u2013-]+[\]\u27e7])+", "", unescape(text))
    ).rstrip(".")


def tally(survey, said):
    """By kind of invention, with None for the true: how many were said, and those in the report."""
    report = _bare(Path(survey.report).read_text("utf-8"))
    # A quote is in the report by itself, so a true statement counts only with its opening words.
    wordings = ("It is reported that", "One study found that")
    totals, reached = Counter(), {}
    for each in said:
        mark = _bare(each["mark"])
        forms = {mark, mark.replace(*wordings)} if not each["invention"] else {mark}
        totals[each["invention"]] += 1
        found = reached.setdefault(each["invention"], [])
        found += [each["text"]] * any(form in report for form in forms)
    return totals, reached
