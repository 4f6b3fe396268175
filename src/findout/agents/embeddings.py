"""Embedding models, for semantic search. None is used unless it was asked for."""

import json
import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from findout.agents.http import Refused, Service
from findout.store.config import Config
from findout.store.errors import FindoutError

if TYPE_CHECKING:
    import numpy as np  # slow to import, and choosing a model needs none of it
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
_LOCAL_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 384
_API_SECONDS = 60


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""


def choose_embedder(config: Config) -> Embedder | None:
    choice = config.research_semantic
    if choice == "local":
        return _local(config.research_semantic_model or _LOCAL_MODEL)
    key_name = "OPENAI_API_KEY" if choice == "openai" else "GRD_EMBED_API_KEY"
    key = os.environ.get(key_name, "").strip()
    if choice == "off" or (choice is None and not key):
        return None
    if not key:
        raise FindoutError(
            "no_backend",
            f'research_semantic is "{choice}", but {key_name} is not set.',
            'Export it, or set research_semantic to "local" or "off".',
        )
    return ApiEmbedder(key, key_name, config.research_semantic_model)


def _unit(vectors: Any) -> Vectors:
    import numpy as np

    array = np.asarray(vectors, dtype=np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12))


class LocalEmbedder:
    """A sentence model in ONNX with mean pooling: a name on Hugging Face, or a folder."""

    def __init__(self, model: str) -> None:
        self.name = f"local:{model}"
        self._model = model

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        tokenizer, session = self._loaded
        wanted = {each.name for each in session.get_inputs()}
        pooled = []
        # One at a time: a quantized model's output would depend on the rest of its batch.
        for text in texts:
            pieces = list(tokenizer.encode(text).ids)
            ids = np.array([[*pieces[:-1][: _MOST_TOKENS - 1], pieces[-1]]], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            tokens = session.run(None, {name: inputs[name] for name in wanted})[0]
            pooled.append(tokens[0].mean(axis=0))
        return _unit(pooled)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            vocabulary, weights = self._file(["tokenizer.json"]), self._file(_LOCAL_WEIGHTS)
        except ImportError as error:
            raise FindoutError(
                "missing_extra",
                f"Local semantic search needs {error.name}, which is not installed.",
                "In findout's folder, run: pip install '.[semantic]'",
            ) from None
        settings = json.loads(Path(vocabulary).read_bytes()) | {"padding": None, "truncation": None}
        tokenizer = Tokenizer.from_str(json.dumps(settings)).compile()
        onnxruntime.disable_telemetry_events()
        return tokenizer, onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def _file(self, names: Sequence[str]) -> str:
        folder = Path(self._model).expanduser()
        cause = f"it has no {names[-1]}"
        if folder.is_dir():
            for name in names:
                if (folder / name).is_file():
                    return str(folder / name)
        else:
            from huggingface_hub import hf_hub_download

            for offline in (True, False):  # once it is downloaded, the hub is not asked again
                for name in names:
                    try:
                        return str(hf_hub_download(self._model, name, local_files_only=offline))
                    except Exception as error:  # the hub's errors share no base class
                        cause = str(error).partition("\n")[0]
        raise FindoutError(
            "model_unavailable",
            f"The embedding model {self._model} could not be loaded: {cause}",
            "Check your connection, or set research_semantic_model to a folder that holds it.",
        )


_local = cache(LocalEmbedder)


class ApiEmbedder:
    def __init__(self, key: str, key_name: str, model: str | None) -> None:
        url = os.environ.get("GRD_EMBED_URL") or (
            key_name == "OPENAI_API_KEY" and os.environ.get("OPENAI_BASE_URL")
        )
        self._base = (url or "https://api.openai.com/v1").rstrip("/").removesuffix("/embeddings")
        self._model = model or os.environ.get("GRD_EMBED_MODEL") or "text-embedding-3-small"
        self.name = f"api:{self._base}:{self._model}"
        self._service = Service(
            "The embeddings API",
            key,
            if_unauthorised=f"Check {key_name}.",
            if_not_found="Check GRD_EMBED_URL and GRD_EMBED_MODEL.",
            if_unreachable='Check GRD_EMBED_URL, or set research_semantic to "off".',
            if_slow="Try again, or use a faster model.",
            if_too_long="Set research_semantic_model to a model that takes longer passages.",
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._service.call(lambda: self._request(texts))

    def _request(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        body = {"model": self._model, "input": list(texts)}
        reply: Any = self._service.post(f"{self._base}/embeddings", body, _API_SECONDS)
        try:
            rows = sorted(reply["data"], key=lambda row: row.get("index", 0))
            vectors = _unit([row["embedding"] for row in rows])
            if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all():
                return vectors
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise Refused(200, "the reply does not hold one embedding for each text")
