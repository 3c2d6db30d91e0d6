"""Sentence embeddings, from a transformer on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.errors import UnavailableError

NONE = "none"  # the setting that runs without an encoder
_FILES = {"fp32": "onnx/model.onnx", "int8": "onnx/model_quantized.onnx"}
_CHARACTERS_A_TOKEN = 16  # more than any real text has, so that a long one is not tokenised only to be cut


class Encoder:
    """`name` is a model on the Hugging Face hub, or a folder laid out like one."""

    def __init__(self, name: str, precision: Literal["fp32", "int8"], tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(_fetch(name, "tokenizer.json"))
            self._session = onnxruntime.InferenceSession(_fetch(name, _FILES[precision]), options)
        except Exception as error:  # the three libraries have no base class in common
            cause = str(error).partition("\n")[0].rstrip(".")
            raise UnavailableError(
                f"The encoder {name!r} cannot be loaded: {cause}. To run without one, set PEERLODE_ENCODER={NONE}."
            ) from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(tokens)
        self._longest = tokens * _CHARACTERS_A_TOKEN
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def encode(self, texts: Sequence[str], threads: int = 1) -> Array:
        """Unit vectors. Texts go one at a time: int8 scales are set for a whole batch, so neighbours would matter."""
        if threads == 1:
            return np.array(list(map(self._one, texts)), np.float32)
        with ThreadPoolExecutor(threads) as pool:
            return np.array(list(pool.map(self._one, texts)), np.float32)

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be in the encoder's vocabulary."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids) == 1

    def _one(self, text: str) -> Array:
        ids = np.array([self._tokenizer.encode(text[: self._longest]).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].sum(0)
        return np.asarray(total / np.linalg.norm(total))


def _fetch(name: str, file: str) -> str:
    if Path(name).is_dir():
        return str(Path(name, file))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)
    return cached if isinstance(cached, str) else hf_hub_download(name, file)
