"""Cross-encoders and embedding models on ONNX Runtime. Only the model's worker process imports this."""

import json
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

from pagetext.ranking.model.files import MODULES_FILE, ONNX_FILES
from pagetext.ranking.model.graph import build
from pagetext.ranking.reranker import RankerError

_BASES = {"bert": "bert", "roberta": "roberta", "xlm-roberta": "roberta"}
_MAX_TOKENS = 256
_MAX_LABELS = 5
# English models know a few hundred single characters of other scripts, which is too few to read them.
_MIN_TOKENS_OF_A_SCRIPT = 1000
_MIN_SCRIPTS_OF_A_MULTILINGUAL_MODEL = 3
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}


def load(folder: Path) -> "Scorer":
    graph = next((folder / name for name in ONNX_FILES if (folder / name).is_file()), None)
    return _OwnGraph(folder, graph) if graph else _BuiltGraph(folder)


class Scorer(ABC):
    _embeds = False

    def __init__(self, folder: Path, graph: bytes | Path, max_tokens: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would take CPU from the web process, and gain little on short pairs
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=max_tokens), None
        self._tokenizer = tokenizer.compile()
        self._scripts = self._known_scripts()

    @abstractmethod
    def score(self, query: str, text: str) -> float: ...

    @property
    def judges_across_languages(self) -> bool:
        """Whether it is a multilingual cross-encoder. An embedding model's scores have no fixed scale to judge by."""
        return not self._embeds and len(self._scripts) >= _MIN_SCRIPTS_OF_A_MULTILINGUAL_MODEL

    def can_read(self, query: str) -> bool:
        """Whether the model knows the query's scripts. One unknown letter, such as π, is allowed among known ones."""
        scripts = [_script(letter) for letter in set(unicodedata.normalize("NFKC", query)) if letter.isalpha()]
        return sum(script not in self._scripts for script in scripts) < min(2, len(scripts) or 1)

    def _known_scripts(self) -> set[str]:
        endings = Counter(token[-1] for token in self._tokenizer.get_vocab() if token[-1:].isalpha())
        counts: Counter[str] = Counter()
        for letter, count in endings.items():
            counts[_script(letter)] += count
        return {script for script, count in counts.items() if count >= _MIN_TOKENS_OF_A_SCRIPT}


class _OwnGraph(Scorer):
    """A model from its own ONNX file. One that gives a vector for each token is an embedding model."""

    def __init__(self, folder: Path, graph: Path) -> None:
        super().__init__(folder, graph, _MAX_TOKENS)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._embeds = self._run("text").ndim > 1
        modules = folder / MODULES_FILE
        if self._embeds and modules.is_file() and b"Dense" in modules.read_bytes():
            raise RankerError("the model's ONNX file lacks its last layers")
        self._vector = lru_cache(maxsize=2)(self._embed)  # which keeps the query's

    def score(self, query: str, text: str) -> float:
        if self._embeds:
            return float(self._vector(query) @ self._vector(text))
        return _relevance(self._run((query, text)))

    def _embed(self, text: str) -> Any:
        vector = self._run(text).mean(axis=0)
        return vector / np.linalg.norm(vector)

    def _run(self, given: str | tuple[str, str]) -> Any:
        tokens = self._tokenizer.encode(given)
        known = {"input_ids": tokens.ids, "attention_mask": [1] * len(tokens), "token_type_ids": tokens.type_ids}
        return self._session.run(None, {name: np.array([known[name]], np.int64) for name in self._inputs})[0][0]


class _BuiltGraph(Scorer):
    """A cross-encoder that is published only as tensors."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        base = _BASES.get(config.get("model_type"))
        classifies = any(name.endswith("ForSequenceClassification") for name in config.get("architectures", ()))
        usual = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
        if not (base and classifies and usual):
            raise RankerError("the model has no ONNX file, and is not a BERT, RoBERTa or XLM-RoBERTa cross-encoder")
        with safe_open(folder / "model.safetensors", "np") as file:
            graph = build(config, base, lambda name: file.get_tensor(name).astype(np.float32))
            self._words, positions, self._types = (
                file.get_tensor(f"{base}.embeddings.{kind}_embeddings.weight").astype(precision)
                for kind, precision in (("word", np.float16), ("position", np.float32), ("token_type", np.float32))
            )
        # RoBERTa's position ids start at `pad_token_id + 1`.
        self._positions = positions[0 if base == "bert" else config["pad_token_id"] + 1 :][:_MAX_TOKENS]
        super().__init__(folder, graph, len(self._positions))

    def score(self, query: str, text: str) -> float:
        tokens = self._tokenizer.encode((query, text))
        types = np.minimum(tokens.type_ids, len(self._types) - 1)
        embeddings = self._words[tokens.ids] + self._positions[: len(tokens)] + self._types[types]
        return _relevance(self._session.run(None, {"embeddings": embeddings[None]})[0].ravel())


def _relevance(logits: Any) -> float:
    if len(logits) > _MAX_LABELS:
        raise RankerError("the model gives neither a score nor a vector for each token")
    return float(logits[0] if len(logits) == 1 else logits[-1] - logits[0])


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return _SAME_SCRIPT.get(name, name)
