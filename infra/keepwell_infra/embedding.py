"""The embedding model. One pass gives a text's vector and a vector for each of its tokens."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.text.onnx_embedding import OnnxTextEmbedding
from numpy.typing import NDArray

from keepwell_infra.errors import ModelError

MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384


@dataclass(frozen=True, slots=True)
class Embedding:
    vector: NDArray[np.float32]
    """The mean over all tokens, of length 1."""
    token_ids: NDArray[np.int64]
    token_vectors: NDArray[np.float32]
    """One row per token, without the special tokens that open and close the text."""


class Embedder:
    def __init__(self, cache_dir: Path) -> None:
        """Load the model, downloading it first if the cache lacks it."""
        _register()
        try:
            # One thread a pass: requests run side by side, and idle ONNX threads spin.
            loaded = TextEmbedding(MODEL_NAME, cache_dir=str(cache_dir), threads=1)
        except Exception as error:
            raise ModelError(
                f"Could not download or load the model {MODEL_NAME} (23 MB): {error}\n"
                f"Check that huggingface.co can be reached (HTTPS_PROXY and HF_ENDPOINT are "
                f"honoured) and start again, or copy {cache_dir} from a machine where Keepwell "
                f"has run. If that folder is damaged, delete it."
            ) from error
        self._model = cast("OnnxTextEmbedding", loaded.model)

    def embed(self, text: str) -> Embedding:
        # Never in batches: this model quantises per batch, which flips 5% of the sign bits
        # depending on a text's companions, and on one thread a batch is hardly faster.
        try:
            output = self._model.onnx_embed([text])  # Undocumented, so fastembed is pinned.
        except Exception as error:
            raise ModelError("The embedding model failed.") from error
        tokens = np.asarray(output.model_output[0], np.float32)
        ids = np.asarray(output.input_ids)[0]
        own = slice(1, -1) if len(ids) > 2 else slice(0, 1)  # Control characters give no token.
        return Embedding(unit(tokens.sum(axis=0)), ids[own], tokens[own])

    def token_id(self, token: str) -> int | None:
        tokenizer = self._model.tokenizer
        return tokenizer.token_to_id(token) if tokenizer else None


def unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vector / np.sqrt(vector @ vector), np.float32)


@cache
def _register() -> None:
    TextEmbedding.add_custom_model(
        MODEL_NAME,
        pooling=PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=MODEL_NAME),
        dim=DIMENSIONS,
        model_file="onnx/model_quantized.onnx",
    )
