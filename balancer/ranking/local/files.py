"""Finds a model's files in a folder or in the Hugging Face Hub's local cache."""

import os
from pathlib import Path

from balancer.core.extras import has_rerank_extra
from pagetext.ranking.model.files import REQUIRED_FILES, WEIGHT_FILES
from pagetext.ranking.reranker import RankerError


def names(model: str) -> list[str]:
    """The models of a setting, which may join several with " + "."""
    return [name.strip() for name in model.split(" + ")]


def is_folder(model: str) -> bool:
    return model.startswith((".", "~")) or Path(model).is_absolute() or Path(model).is_dir()


def on_disk(model: str) -> Path | None:
    """The folder that holds all the files, found without the network. None if they must be downloaded."""
    if not has_rerank_extra():
        raise RankerError("the `rerank` extra is not installed")
    if is_folder(model):
        folder = Path(model).expanduser()
        missing = [name for name in REQUIRED_FILES if not (folder / name).is_file()]
        if not any((folder / name).is_file() for name in WEIGHT_FILES):
            missing.append("model.onnx or model.safetensors")
        if missing:
            raise RankerError(f"the model's folder lacks {', '.join(missing)}")
        return folder
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read as the client is imported
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(model, name) for name in REQUIRED_FILES]
        has_weights = any(isinstance(try_to_load_from_cache(model, name), str) for name in WEIGHT_FILES)
    except ValueError:
        raise RankerError("the model is neither a folder nor a valid name on the hub") from None
    return Path(str(paths[0])).parent if has_weights and all(isinstance(path, str) for path in paths) else None
