"""Which of Bowen's optional extras are installed."""

from importlib.util import find_spec

_RERANK = ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers", "tqdm")


def has_rerank_extra() -> bool:
    return all(map(find_spec, _RERANK))
