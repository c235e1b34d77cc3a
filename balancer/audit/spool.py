"""Where audit rows wait while the database is unavailable. Any process that shares the folder may replay them."""

import os
from collections.abc import Sequence
from pathlib import Path

import orjson
import structlog

from balancer.audit.rows import Row, store_rows

_FILES_A_REPLAY = 500

log = structlog.get_logger(__name__)


def spool_rows(folder: Path, rows: Sequence[Row]) -> None:
    """One file a group, renamed into place, so that a replay never meets half of one."""
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / f"{rows[0].id}.draft"
    with draft.open("wb") as file:
        file.write(orjson.dumps([row._asdict() for row in rows]))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(draft.with_suffix(".json"))


def replay(folder: Path) -> bool:
    """Store some of the spooled rows. True if more are waiting."""
    files = sorted(folder.glob("*.json"))
    rows: list[Row] = []
    for file in files[:_FILES_A_REPLAY]:
        try:
            rows += [Row(**fields) for fields in orjson.loads(file.read_bytes())]
        except FileNotFoundError:  # another process got there first
            continue
        except (ValueError, TypeError):
            log.error(
                "A spool file is damaged, and was set aside", file=str(file.replace(file.with_suffix(".damaged")))
            )
    if rows:
        store_rows(rows)
    for file in files[:_FILES_A_REPLAY]:
        file.unlink(missing_ok=True)
    return len(files) > _FILES_A_REPLAY
