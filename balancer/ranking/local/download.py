"""Downloads a model from the Hugging Face Hub into its local cache. Importing this needs the `rerank` extra."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, RemoteEntryNotFoundError, RepositoryNotFoundError
from tqdm import tqdm

from pagetext.ranking.model.files import MODULES_FILE, REQUIRED_FILES, WEIGHT_FILES
from pagetext.ranking.reranker import RankerError

log = structlog.get_logger(__name__)

_SECONDS_BETWEEN_LINES = 5


def download(model: str) -> Path:
    """Downloads the model's files, blocking until done, and returns their folder."""
    log.warning("Downloading the ranking model. Until it is here, passages are ranked by words.", model=model)
    paths = [_first_of(model, [name]) for name in REQUIRED_FILES]
    with suppress(RankerError):  # many models have none
        _first_of(model, [MODULES_FILE])
    _first_of(model, WEIGHT_FILES)
    return paths[0].parent


def _first_of(model: str, names: Sequence[str]) -> Path:
    progress = tqdm if sys.stderr.isatty() else _LoggedProgress
    for name in names:
        try:
            return Path(hf_hub_download(model, name, tqdm_class=progress))
        except RepositoryNotFoundError:
            raise RankerError("the hub has no such model, or it needs HF_TOKEN") from None
        except Exception as error:  # its text may hold a proxy's password
            # A mirror may answer 403 for a file that it lacks, which the client reports as not found locally.
            if not isinstance(error, EntryNotFoundError):
                raise RankerError(f"the model could not be downloaded ({type(error).__name__})") from None
            failure = type(error)
    if issubclass(failure, RemoteEntryNotFoundError):
        raise RankerError(f"the hub has no {' or '.join(names[-2:])} for the model")
    raise RankerError(f"the model could not be downloaded ({failure.__name__})")


class _LoggedProgress(tqdm):  # type: ignore[misc]
    """Log lines in place of a bar, which only a terminal can redraw."""

    disable: bool

    def __init__(self, **options: Any) -> None:
        layout = "{desc}: {percentage:.0f}% of {total_fmt}B"
        super().__init__(**options | {"bar_format": layout, "mininterval": _SECONDS_BETWEEN_LINES})

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if self.n and msg is None:
            log.warning("Downloading", progress=str(self))

    def close(self) -> None:
        if not self.disable:
            self.display()
        self.disable = True
