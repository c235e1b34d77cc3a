"""The manual's recipes, with nothing changed but Bowen's port."""

import re

import pytest

from tests.support.docs import page

pytestmark = pytest.mark.interop

SECTIONS = re.split(r"\n##+ ", page("docs/guides/connect-an-agent.md") + page("docs/reference/apps.md"))
RECIPES = {
    section.partition("\n")[0]: code.groups()
    for section in SECTIONS
    if (code := re.search(r"```(python|js)\n(.*?)```", section, re.DOTALL))
}
ENVIRONMENTS = {
    "Python `mcp`": "mcp2",
    "tavily-python": "tavily",
    "LangChain with Tavily": "langchain",
    "LangChain with SearXNG": "langchain",
    "Perplexity's SDK": "perplexity",
    "An OpenAI-shaped chat app": "facades",
    "Anthropic's SDK": "facades",
    "firecrawl-py": "facades",
    "exa-py": "facades",
}


@pytest.mark.parametrize("title", sorted(RECIPES.keys() | ENVIRONMENTS.keys()))
def test_recipe(python, node, bowen_with_models, title):
    bowen = bowen_with_models
    language, code = RECIPES[title]
    code, token = code.replace("http://127.0.0.1:8080", bowen.url), bowen.tokens["app"]
    assert bowen.url in code
    if language == "js":
        done = node.run("node", "--input-type=module", stdin=code, BOWEN_TOKEN=token)
    else:
        done = python(ENVIRONMENTS[title]).run("python", "-", stdin=code, BOWEN_TOKEN=token)

    assert done.returncode == 0, done.stderr
    [*_, (client, urls)] = bowen.audit("tides", "client, urls")
    assert client == "app" and re.search(r"https://[^\"]+", urls)[0] in done.stdout
