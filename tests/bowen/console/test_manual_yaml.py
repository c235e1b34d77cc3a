"""The manual's YAML examples for forms, pasted as they stand."""

import pytest
import yaml
from django.apps import apps

from bowen.console.display import admin_url
from tests.support.docs import yaml_blocks

# What else a model's form needs before it can be saved.
OTHER_FIELDS = {
    "provider": {
        "base_url": "https://wiki.example",
        "request": 'params: {q: "{query}"}',
        "response": "results: docs\nurl: link",
    }
}


def test_each_yaml_block_is_marked_as_a_files_or_a_forms():
    assert {each.mark.partition(":")[0] for each in yaml_blocks()} == {"file", "form"}


@pytest.mark.browser
def test_each_example_for_a_form_is_saved_as_it_is_pasted(install, open_page):
    from playwright.sync_api import expect  # slow to import, and the other test here is a quick one

    examples = [each for each in yaml_blocks() if each.mark != "file"]
    page = open_page(install.serve().url, permissions=["clipboard-read", "clipboard-write"])
    for number, example in enumerate(examples):
        name, *fields = example.mark.split()[1:]
        [model] = [each for each in apps.get_models() if each._meta.model_name == name]
        page.goto(admin_url(model, "add"))
        if name == "provider":
            page.select_option("[name=kind]", "http")
        for field, text in {"name": f"example-{number}", **OTHER_FIELDS.get(name, {})}.items():
            page.fill(f"[name={field}]", text)
        for field in fields:
            page.evaluate("text => navigator.clipboard.writeText(text)", example.lines_for(field))
            page.press(f"[name={field}]", "Control+A")
            page.keyboard.press("Control+V")
        page.click("[name=_save]")
        expect(page.locator("#bw-messages"), example.where).to_contain_text("was added successfully")
        [stored] = install.sql(f"SELECT {', '.join(fields)} FROM {model._meta.db_table} ORDER BY id DESC LIMIT 1")
        for field, value in zip(fields, stored, strict=True):
            assert yaml.load(value, yaml.BaseLoader) == yaml.load(example.lines_for(field), yaml.BaseLoader)
    assert examples
