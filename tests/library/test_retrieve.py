import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import FindoutError, Workspace
from findout.library.passages import LONGEST_PASSAGE, split
from support.documents import PROSE, page
from support.model_server import model_server

NOTES = {
    "tides.md": f"# Tides\n{PROSE} See [the method](methods/kalman.md) and https://doi.org/10.1000/absent.",
    "methods/kalman.md": "# Filtering\nRecursive estimators fuse data. Use recursive estimators.",
    "bread.md": "# Bread\nKnead the dough, then let it rest overnight.",
    "zh.md": "机器学习模型需要大量的训练数据。",
    "ja.md": "東京の天気は明日から雨になるでしょう。",
    "fr.md": "Le café de la Straße coûte très cher à Zürich.",
    "hamlet.md": "To be, or not to be",
}


@pytest.fixture
def workspace(project):
    project.workspace.ingest([project.write(name, text) for name, text in NOTES.items()])
    return project.workspace


@pytest.mark.parametrize(
    ("query", "origin"),
    [
        ("kneading doughs", "bread.md"),
        ("训练数据", "zh.md"),
        ("明日の天気", "ja.md"),
        ("雨", "ja.md"),
        ("CAFE zurich strasse", "fr.md"),
        ("cafe\u0301", "fr.md"),
        ("to be or not to be", "hamlet.md"),
        ('title:"dough AND (knead*) -rest^2 \\ [', "bread.md"),
    ],
)
def test_the_right_source_comes_first(workspace, query, origin):
    assert workspace.retrieve(query)[0].origin == origin


def test_a_source_that_shares_no_word_is_found_because_a_strong_hit_cites_it(workspace):
    first, second = workspace.retrieve("storm surges at the harbour")
    assert (first.origin, second.origin) == ("tides.md", "methods/kalman.md")
    assert (list(second.parts), second.why) == (["graph"], f"cited by {first.source}")
    assert first.why.startswith("matches storm, surges, harbour")
    assert first.score == pytest.approx(sum(first.parts.values()))


def test_citations_by_doi_and_link_hold_whichever_is_ingested_first(project, site):
    body = f'<p>{PROSE} It follows <a href="/bread">an older study</a>, and 10.1000/ABC.</p>'
    project.workspace.ingest([site.add("/tides", page(body))])
    project.workspace.ingest(
        [
            site.add("/bread", "Knead the dough.", "text/plain"),
            site.add("/shop", "Buy hats.", "text/plain"),
        ]
    )
    project.workspace.ingest(
        [project.write("p.md", "---\ndoi: 10.1000/abc\n---\nOwls hunt by night.")]
    )
    assert {hit.origin for hit in project.workspace.retrieve("storm surges")} == {
        site.url("/tides"),
        site.url("/bread"),
        "p.md",
    }


def test_feedback_prefers_what_is_like_the_best_hits(project):
    texts = [
        "jaguar cat jungle prey",
        "jaguar jaguar cat jungle prey hunts",
        "jaguar engine dealer price",
        "jaguar prey jungle night",
    ]
    project.workspace.ingest(
        [project.write(f"{name}.md", text) for name, text in zip("abcd", texts, strict=True)]
    )
    assert [hit.origin for hit in project.workspace.retrieve("jaguar cat")][2:] == ["d.md", "c.md"]


def test_a_long_source_does_not_fill_the_list(project):
    project.write("long.md", "\n\n".join([PROSE * 6] * 12))
    project.write("short.md", f"{PROSE * 4} Nothing else.")
    project.workspace.ingest(["long.md", "short.md"])
    assert {hit.origin for hit in project.workspace.retrieve("harbour wall", k=2)} == {
        "long.md",
        "short.md",
    }


def test_a_digest_is_found_also_by_a_query_that_is_not_utf8(project):
    digest = "0a1b" * 16
    project.workspace.ingest(project.write("a.md", f"The archive's SHA-256 is {digest}."))
    ran = project.cli("retrieve", f"caf\udce9 {digest}")
    assert (ran.status, "a.md" in ran.out) == (0, True)


def test_an_empty_library_or_query_finds_nothing_and_writes_nothing(project):
    assert project.cli("retrieve", "-tide", "--json").json["hits"] == []
    assert list(project.folder.iterdir()) == []


def test_an_empty_library_says_so_and_what_to_do(project):
    def said():
        return project.cli("retrieve", "zebra").out

    assert "is empty. Add sources with `findout ingest`" in said()
    source = project.workspace.ingest(project.write("a.md", PROSE)).sources[0]
    assert "Nothing in the library matches" in said()
    project.cli("source", "remove", source.id)
    assert "is empty" in said()


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "a.md").write_text(PROSE)
    Workspace(folder).ingest([folder / "a.md"])
    return Workspace(folder)


@given(st.text(st.characters(categories=["L", "C", "Z", "P", "S", "M", "N"])))
def test_any_text_is_a_query(shared_workspace, text):
    assert len(shared_workspace.retrieve(f"{text} tide")) == 1


@given(
    st.lists(
        st.sampled_from(["word ", "end. ", "\n", "\n\n", "\n# H\n", "x" * 700, "漢字。" * 99]),
        max_size=60,
    ).map("".join)
)
def test_passages_are_bounded_and_lose_nothing(text):
    spans = split(text, ())
    assert all(0 < end - start <= LONGEST_PASSAGE for start, end in spans)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )


def test_the_graph_lists_neighbours_and_exports(project, workspace):
    project.workspace.ingest(
        [
            project.write(
                "odd.md", '# A "quoted" <b> \\ title\nRecursive estimators, recursive estimators.'
            )
        ]
    )

    def near(node):
        return {
            (each["relation"], each["label"])
            for each in project.cli("graph", node, "--json").json["neighbours"]
        }

    assert near("tides.md") >= {("cites", "Filtering"), ("cites", "10.1000/absent")}
    assert near("methods/kalman.md") >= {
        ("cited_by", "Tides"),
        ("mentions", "recursive estimators"),
        ("shares_phrases", 'A "quoted" <b> \\ title'),
    }
    assert near("10.1000/absent") == {("cited_by", "Tides")}
    for missing in ("nothing", "a#\u00b2", "a#" + "9" * 30):
        assert project.cli("graph", missing, "--json").json["error"]["code"] == "no_such_node"
    for name in ("g.json", "g.graphml", "g.dot"):
        assert project.cli("graph", "--export", name).status == 0
    graph = json.loads(project.read("g.json"))
    assert {edge[end] for edge in graph["edges"] for end in ("source", "target")} == {
        node["id"] for node in graph["nodes"]
    }
    assert len(ElementTree.fromstring(project.read("g.graphml")).findall(".//{*}edge")) == len(
        graph["edges"]
    )
    assert 'label="A \\"quoted\\" <b> \\\\ title"' in project.read("g.dot")


@pytest.fixture
def embeddings(monkeypatch):
    """A stand-in that knows one thing: loaves are bread."""

    def embed(body):
        vectors = [
            [1, 0.1] if "loaf" in text or "dough" in text else [0.1, 1] for text in body["input"]
        ]
        return (
            200,
            {},
            {"data": [{"index": at, "embedding": each} for at, each in enumerate(vectors)][::-1]},
        )

    with model_server() as server:
        server.replies = [embed] * 9
        monkeypatch.setenv("GRD_EMBED_URL", f"http://127.0.0.1:{server.server_port}/v1/embeddings")
        yield server


def test_an_embeddings_api_is_used_only_when_it_is_asked_for(
    project, workspace, embeddings, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "general-key")
    assert (workspace.retrieve("loaf"), embeddings.requests) == ([], [])
    project.configure(research_semantic="openai")
    assert (workspace.retrieve("loaf")[0].origin, embeddings.requests[0][1]["Authorization"]) == (
        "bread.md",
        "Bearer general-key",
    )
    project.configure()
    monkeypatch.setenv("GRD_EMBED_API_KEY", "own-key")
    assert "close in meaning" in project.workspace.retrieve("loaf")[0].why
    assert [len(body["input"]) for _, _, body in embeddings.requests] == [len(NOTES), 1, 1]


def test_a_failed_embedding_is_an_error_and_not_a_worse_search(workspace, embeddings, monkeypatch):
    monkeypatch.setenv("GRD_EMBED_API_KEY", "own-key")
    embeddings.replies = [(401, {}, {"error": "bad own-key"})]
    with pytest.raises(FindoutError, match=r"401.*bad \[key\]"):
        workspace.retrieve("dough")


def test_the_real_local_model_finds_a_paraphrase(project, workspace):
    project.configure(research_semantic="local")
    try:
        hits = workspace.retrieve("baking a loaf")
    except FindoutError as error:
        if error.code == "model_unavailable":
            pytest.skip(error.message)
        raise
    assert (hits[0].origin, "words" in hits[0].parts) == ("bread.md", False)
