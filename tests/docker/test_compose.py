import subprocess

import pytest
import yaml

from tests.docker.files import DOCKER, compose_config
from tests.docker.files import project as project

pytestmark = pytest.mark.interop


def test_secrets_are_private_never_replaced_and_required(project):
    secrets = (project / ".env").read_text()
    assert (project / ".env").stat().st_mode & 0o777 == 0o600
    assert subprocess.run([project / "make-env.sh"], capture_output=True).returncode == 1
    assert (project / ".env").read_text() == secrets

    (project / ".env").write_text(secrets.replace("BOWEN_ENCRYPTION_KEYS=", "MISSPELT="))
    refused = compose_config(project)
    assert refused.returncode != 0 and "make-env.sh" in refused.stderr


def test_compose_is_valid_and_publishes_only_on_loopback(project):
    done = compose_config(project)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert services.keys() == {"web", "worker", "beat", "postgres", "redis", "prometheus", "grafana"}
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert published.keys() == {"web", "prometheus", "grafana"}
    assert all("127.0.0.1" in str(port) for [port] in published.values())


@pytest.mark.parametrize(("line", "target"), [("", "plain"), ("IMAGE_TARGET=full", "full")])
def test_the_env_file_chooses_the_target(project, line, target):
    (project / ".env").write_text((project / ".env").read_text() + line)
    assert yaml.safe_load(compose_config(project).stdout)["services"]["web"]["build"]["target"] == target


def volume_names(project):
    return {each["name"] for each in yaml.safe_load(compose_config(project).stdout)["volumes"].values()}


def test_the_project_has_its_own_name():
    assert yaml.safe_load((DOCKER / "compose.yaml").read_text())["name"] == "bowen"


def test_a_new_install_shares_no_volume_with_another_project_in_a_folder_named_docker(project):
    assert {name.partition("_")[0] for name in volume_names(project)} == {"bowen"}


def test_an_env_file_with_no_prefix_opens_the_volumes_named_after_the_folder(project):
    (project / ".env").write_text((project / ".env").read_text().replace("VOLUME_PREFIX=bowen\n", ""))
    assert volume_names(project) >= {"docker_postgres", "docker_web"}
