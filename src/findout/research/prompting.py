"""The prompts in `prompts/`."""

from findout.agents.prompting import Prompts
from findout.library.snapshots import warning

render = Prompts("findout.research", warning=warning).render
