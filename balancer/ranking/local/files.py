"""Finds a model's files in a folder or in the Hugging Face Hub's local cache."""

import os
from pathlib import Path

from balancer.core.extras import has_rerank_extra
from pagetext.ranking.reranker import RankerError

FILES = ("config.json", "tokenizer.json", "model.safetensors")


def is_folder(model: str) -> bool:
    return model.startswith((".", "~")) or Path(model).is_absolute() or Path(model).is_dir()


def on_disk(model: str) -> Path | None:
    """The folder that holds all the files, found without the network. None if they must be downloaded."""
    if not has_rerank_extra():
        raise RankerError("the `rerank` extra is not installed")
    if is_folder(model):
        folder = Path(model).expanduser()
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise RankerError(f"the model's folder lacks {', '.join(missing)}")
        return folder
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read as the client is imported
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(model, name) for name in FILES]
    except ValueError:
        raise RankerError("the model is neither a folder nor a valid name on the hub") from None
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None
