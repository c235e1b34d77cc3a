import re

import pytest

from balancer.models import PolicySettings
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from tests.support.console import CATALOGUE

pytestmark = pytest.mark.django_db

[EXAMPLE] = re.findall(
    r"```yaml\n(.*?)```", (CATALOGUE.parents[4] / "docs/concepts/policy.md").read_text("utf-8"), re.DOTALL
)


def imported(path, text):
    path.write_text(text)
    assert import_settings(read_yaml(path), serving=False) == []
    return PolicySettings.load()


def test_the_manuals_example_is_imported_and_undone_by_written_values(tmp_path):
    row = imported(tmp_path / "bowen.yaml", EXAMPLE)
    assert (row.personal_data, row.blocked_domains) == ("off", ["pastebin.example"])
    assert row.terms[1] == {"pattern": r"PRJ-\d{4}", "action": "redact"}
    row = imported(tmp_path / "bowen.yaml", "policy: {secrets: off, terms: [], blocked_domains: null}")
    assert (row.secrets, row.terms, row.blocked_domains) == ("off", [], [])


@pytest.mark.parametrize("rule", ["secrets: maybe", "terms: [{pattern: '(falcon'}]", "terms: [falcon]"])
def test_a_bad_rule_is_refused_by_its_line_and_a_term_is_not_quoted(tmp_path, rule):
    with pytest.raises(SettingsError, match="line 2") as refused:
        imported(tmp_path / "bowen.yaml", f"policy:\n  {rule}")
    assert "falcon" not in str(refused.value)
