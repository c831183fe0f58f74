"""Finding a model's files, and knowing them again."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from safetensors import SafetensorError
from tokenizers import Tokenizer, normalizers
from tokenizers.models import Unigram

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.files import cache_folder, writing_cache, written_whole

MAX_TOKENS = 512
_SIDE_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights, so that a copy in a folder is known for the same model."""
        return _digest(_weights_in(self.folder))

    @cached_property
    def config_fingerprint(self) -> str:
        return _digest(sorted([*self.folder.glob("*config.json"), *self.folder.glob("*.jinja")]))[:6]

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (ValueError, TypeError) as error:
            raise SummLensError(f"The model {self.name} has a damaged config.json: {error}") from error

    @cached_property
    def max_tokens(self) -> int:
        positions: int = self.config.get("max_position_embeddings") or MAX_TOKENS
        return min(MAX_TOKENS, positions if positions % 64 == 0 else positions - 2)  # RoBERTa spends two on padding

    def tokenizer(self, **options: bool) -> Any:
        """A `tokenizers.Tokenizer` that neither pads nor cuts, and takes a literal `</s>` for text.

        It is kept ready made, because transformers takes seconds to import.
        """
        files = sorted(path for pattern in _SIDE_FILES for path in self.folder.glob(pattern))
        path = cache_folder() / f"tokenizer-{_digest(files, str(options), version('transformers'))}.json"
        if not path.exists():
            with writing_cache(), written_whole(path) as draft:
                self.load_tokenizer(**options).backend_tokenizer.save(str(draft), pretty=False)
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        return tokenizer

    def load_tokenizer(self, **options: bool) -> Any:
        """As transformers has it."""
        loaded = self._load("AutoTokenizer", **options)
        tokenizer = loaded.backend_tokenizer
        if isinstance(tokenizer.model, Unigram):  # it finds `</s>` among its ordinary pieces too, unless that is broken
            specials = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
            breaks = [normalizers.Replace(token, f"{token[0]} {token[1:]}") for token in specials]
            tokenizer.normalizer = normalizers.Sequence([*filter(None, [tokenizer.normalizer]), *breaks])
        return loaded

    def model(self, kind: str, **options: Any) -> Any:
        """`kind` names one of transformers' Auto classes."""
        model, report = self._load(kind, **{"dtype": "float32", **options}, weights_only=True, output_loading_info=True)
        # transformers would fill them with random numbers. An encoder's pooler is never used.
        if missing := [key for key in report["missing_keys"] if kind != "AutoModel" or not key.startswith("pooler.")]:
            raise SummLensError(f"The model {self.name} lacks {len(missing)} of its weights, such as {min(missing)}.")
        return model.eval()

    def _load(self, kind: str, **options: Any) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return getattr(transformers, kind).from_pretrained(self.folder, trust_remote_code=False, **options)
        except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
            raise SummLensError(f"The model {self.name} cannot be loaded: {_first_line(error)}") from error


def find_checkpoint(name: str, way_out: str = "score without a model: --preset lexical") -> Checkpoint:
    """A folder, else the local copy of a hub model, else a download."""
    if Path(name).is_dir():
        if not _is_whole(Path(name)):
            raise SummLensError(f"The model folder {name} needs weights, a config.json and a tokenizer's files.")
        return Checkpoint(name, Path(name))
    if Path(name).is_absolute():
        raise SummLensError(f"There is no model folder {name}.")
    problem = "it lacks weights or a tokenizer for transformers"
    for local_only in (True, False):
        for weights in _WEIGHTS:
            try:
                wanted = [*_SIDE_FILES, weights]
                folder = Path(snapshot_download(name, allow_patterns=wanted, local_files_only=local_only))
            except (OSError, HfHubHTTPError, HFValidationError) as error:
                if local_only:
                    continue
                problem = _first_line(error)
                break
            if _is_whole(folder):
                return Checkpoint(name, folder)
    raise SummLensError(
        f"The model {name} is not a folder, and could not be fetched from the Hugging Face hub: {problem}\n"
        f"Check the name and the connection, or {way_out}"
    )


def _is_whole(folder: Path) -> bool:
    """Given no vocabulary, transformers makes an empty one, and every word would be unknown."""
    has_vocabulary = any(any(folder.glob(name)) for name in ("tokenizer.json", "vocab.*", "*.model"))
    return bool(_weights_in(folder)) and has_vocabulary and (folder / "config.json").exists()


def _weights_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(_WEIGHTS[0])) or sorted(folder.glob(_WEIGHTS[1]))


def _digest(paths: list[Path], *more: str) -> str:
    digest = hashlib.sha256("".join(more).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
