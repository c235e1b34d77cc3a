import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.wheel import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
OWN = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
EXTRAS = [
    each for name, extra in PYPROJECT["project"]["optional-dependencies"].items() if name != "dev" for each in extra
]
REQUIRED = [Requirement(each) for each in (*PYPROJECT["project"]["dependencies"], *EXTRAS)]


def imported_packages():
    for file in (file for package in OWN for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    declared = {canonicalize_name(each.name) for each in REQUIRED} | {"django-stubs-ext"}  # only mypy imports that
    providers = packages_distributions()
    foreign = set(imported_packages()) - set(OWN) - sys.stdlib_module_names
    undeclared = {name for name in foreign if not declared & set(map(canonicalize_name, providers.get(name, [name])))}
    assert undeclared == set()


def test_every_package_has_an_upper_bound_except_those_that_must_stay_current():
    unbounded = {each.name for each in REQUIRED if not any(bound.operator == "<" for bound in each.specifier)}
    assert unbounded == {"cryptography", "pywin32", "tzdata"}


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_each_platform_has_one_pin_of_re2_within_its_bound(platform):
    def for_platform(requirements):
        named = (each for each in requirements if each.name == "google-re2")
        return [each for each in named if each.marker.evaluate({"sys_platform": platform})]

    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    [pin], [bound] = for_platform(Requirement(each) for each in lines if "re2==" in each), for_platform(REQUIRED)
    assert next(iter(pin.specifier)).version in bound.specifier
    assert ("1.1.20261208" in bound.specifier) is (platform != "darwin")  # it needs a compiler before macOS 15
