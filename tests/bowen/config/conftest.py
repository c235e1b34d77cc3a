import pytest

from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(text="", *, serving=True, keys=None, **variables):
        with monkeypatch.context() as patch:
            for name, content in (("bowen.yaml", text), ("keys.json", keys or "{}")):
                (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
            for name, value in {"BOWEN_KEYS_FILE": str(tmp_path / "keys.json"), **variables}.items():
                patch.setenv(name, value)
            return import_settings(read_yaml(tmp_path / "bowen.yaml"), serving=serving)

    return load
