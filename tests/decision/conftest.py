import pytest

from findout.server import app
from support.deciding import Agent, calling, page


@pytest.fixture
def agent(project, tmp_path):
    """On `research-md`, in a new project."""
    with calling(app.research_md()) as send:
        agent = Agent(send, project.folder, tmp_path)
        agent.project_init(path=str(project.folder), question="Which queue?", context="Small team.")
        yield agent.open(project.folder)


@pytest.fixture(params=["compatible", "strict"])
def either(request, agent):
    if request.param == "strict":
        agent.be_strict()
    return agent


@pytest.fixture
def strict(agent):
    agent.be_strict()
    return agent


@pytest.fixture
def web(site, monkeypatch):
    """Two sites on one loopback server: its address, and localhost. Gives a source that quotes."""
    monkeypatch.setenv("FINDOUT_ALLOW_HOSTS", f"{site.authority},localhost:{site.server_port}")

    def source(quote, *, second_site=False, path=None, also=""):
        url = site.add(path or f"/{len(site.pages)}", page(quote, also))
        return {
            "url": url.replace("127.0.0.1", "localhost") if second_site else url,
            "quote": quote,
        }

    return source
