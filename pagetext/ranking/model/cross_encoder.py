"""A cross-encoder on ONNX Runtime. Only the model's worker process imports this."""

import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

from pagetext.ranking.model.graph import build
from pagetext.ranking.reranker import RankerError

_BASES = {"bert": "bert", "roberta": "roberta", "xlm-roberta": "roberta"}
_MAX_TOKENS = 256
# English models know a few hundred single characters of other scripts, which is too few to read them.
_MIN_TOKENS_OF_A_SCRIPT = 1000
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}


class CrossEncoder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        base = _BASES.get(config.get("model_type"))
        classifies = any(name.endswith("ForSequenceClassification") for name in config.get("architectures", ()))
        usual = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
        if not (base and classifies and usual):
            raise RankerError("the model is not a BERT, RoBERTa or XLM-RoBERTa cross-encoder")
        with safe_open(folder / "model.safetensors", "np") as file:
            graph = build(config, base, lambda name: file.get_tensor(name).astype(np.float32))
            self._words, positions, self._types = (
                file.get_tensor(f"{base}.embeddings.{kind}_embeddings.weight").astype(precision)
                for kind, precision in (("word", np.float16), ("position", np.float32), ("token_type", np.float32))
            )
        # RoBERTa's position ids start at `pad_token_id + 1`.
        self._positions = positions[0 if base == "bert" else config["pad_token_id"] + 1 :][:_MAX_TOKENS]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would take CPU from the web process, and gain little on short pairs
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=len(self._positions)), None
        self._tokenizer = tokenizer.compile()
        self._scripts = self._known_scripts()

    def can_read(self, query: str) -> bool:
        """Whether the model knows the query's scripts. One unknown letter, such as π, is allowed among known ones."""
        scripts = [_script(letter) for letter in set(unicodedata.normalize("NFKC", query)) if letter.isalpha()]
        return sum(script not in self._scripts for script in scripts) < min(2, len(scripts) or 1)

    def score(self, query: str, text: str) -> float:
        tokens = self._tokenizer.encode((query, text))
        types = np.minimum(tokens.type_ids, len(self._types) - 1)
        embeddings = self._words[tokens.ids] + self._positions[: len(tokens)] + self._types[types]
        logits: Any = self._session.run(None, {"embeddings": embeddings[None]})[0].ravel()
        return float(logits[0] if len(logits) == 1 else logits[-1] - logits[0])

    def _known_scripts(self) -> set[str]:
        endings = Counter(token[-1] for token in self._tokenizer.get_vocab() if token[-1:].isalpha())
        counts: Counter[str] = Counter()
        for letter, count in endings.items():
            counts[_script(letter)] += count
        return {script for script, count in counts.items() if count >= _MIN_TOKENS_OF_A_SCRIPT}


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return _SAME_SCRIPT.get(name, name)
