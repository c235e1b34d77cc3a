"""Today's code offers all that each release did. Additions pass; a removal or a narrowing fails."""

import pytest

from tests.release import surface
from tests.release.compatibility import breaking_changes
from tests.release.formats import FORMATS, set_up
from tests.support.install import Install

pytestmark = pytest.mark.processes


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_nothing_that_a_release_offered_is_gone_or_narrower(folder, tmp_path):
    with Install(tmp_path) as install:
        set_up(install, folder)
        today = surface.observe(install)

    changes = breaking_changes(surface.load(folder), today)
    assert not changes, "\n".join(changes)
