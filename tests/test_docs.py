"""Holds the manual's links, and some of its examples, to the code. `test_reference.py` has the generated parts."""

import re

import pytest

from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.serving.celery import app
from providers.models import ApiKey, Provider
from tests.support.docs import page
from tests.support.wheel import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def prose(file):
    return re.sub(r"```.*?```", "", file.read_text("utf-8"), flags=re.DOTALL)


def anchors(file):
    headings = re.findall(r"^#+ (.*)", prose(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def leads_somewhere(file, link):
    path, _, anchor = link.partition("#")
    target = (file.parent / path).resolve() if path else file
    if file.is_relative_to(ROOT / "docs") and not target.is_relative_to(ROOT / "docs"):
        return False  # the site has no such page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_page_and_a_heading():
    links = [(file, link) for file in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(file))]
    assert len(links) > 100
    assert [f"{file.relative_to(ROOT)}: {link}" for file, link in links if not leads_somewhere(file, link)] == []


def test_every_source_path_exists():
    text = "".join(prose(file) for file in PAGES if file.name != "CHANGELOG.md")
    paths = re.findall(r"`((?:bowen|mcpapi|balancer|providers|pagetext|manual|examples|docker)/[\w/.-]*)`", text)
    assert len(paths) > 50
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_task_has_a_schedule():
    app.loader.import_default_modules()
    assert {name for name in app.tasks if name.startswith("bowen.")} == app.conf.beat_schedule.keys()


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["concepts/routing", "concepts/configuration", "reference/settings"])
def test_a_pages_opening_example_is_imported_without_a_warning(name, tmp_path):
    (file := tmp_path / "bowen.yaml").write_text(re.search(r"```yaml\n(.*?)```", page(f"docs/{name}.md"), re.DOTALL)[1])
    assert import_settings(read_yaml(file), serving=True) == []


@pytest.mark.django_db
def test_the_examples_load_without_a_warning_and_add_no_key(monkeypatch):
    monkeypatch.setenv("BOWEN_KEYS_FILE", str(ROOT / "examples/keys.json"))
    for name, value in re.findall(r"^(\w+)=(.*)", page("examples/bowen.env"), re.MULTILINE):
        monkeypatch.setenv(name, value)

    assert import_settings(read_yaml(ROOT / "examples/config.yaml"), serving=True) == []
    assert (Provider.objects.get(name="brave").priority, ApiKey.objects.count()) == (1, 0)
