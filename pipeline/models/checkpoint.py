"""Finding a model's files, and knowing them again."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from tokenizers import normalizers
from tokenizers.models import Unigram
from transformers import AutoConfig, AutoTokenizer

from summlens.pipeline.errors import SummLensError

_SIDE_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")

transformers.logging.set_verbosity_error()


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights, so that a copy in a folder is known for the same model."""
        digest = hashlib.sha256()
        for path in _weights_in(self.folder):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:12]

    @cached_property
    def config(self) -> Any:
        return self._load(AutoConfig)

    @cached_property
    def max_tokens(self) -> int:
        positions = getattr(self.config, "max_position_embeddings", None) or 512
        return min(512, positions if positions % 64 == 0 else positions - 2)  # RoBERTa spends two on padding

    def tokenizer(self, **options: bool) -> Any:
        """A `tokenizers.Tokenizer` that neither pads nor cuts, and takes a literal `</s>` for text."""
        tokenizer = self._load(AutoTokenizer, **options).backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        if isinstance(tokenizer.model, Unigram):  # it finds them among its ordinary pieces too, unless they are broken
            specials = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
            breaks = [normalizers.Replace(token, f"{token[0]} {token[1:]}") for token in specials]
            tokenizer.normalizer = normalizers.Sequence([*filter(None, [tokenizer.normalizer]), *breaks])
        return tokenizer

    def model(self, kind: Any, **options: Any) -> Any:
        transformers.logging.disable_progress_bar()
        return self._load(kind, dtype=torch.float32, weights_only=True, **options).eval()

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self.folder, trust_remote_code=False, **options)
        except (OSError, ValueError, UnpicklingError) as error:
            raise SummLensError(f"The model {self.name} cannot be loaded: {_first_line(error)}") from error


@cache
def find_checkpoint(name: str) -> Checkpoint:
    """A folder, else the local copy of a hub model, else a download."""
    if Path(name).is_dir():
        if not _is_whole(Path(name)):
            raise SummLensError(f"The model folder {name} needs weights, a config.json and a tokenizer's files.")
        return Checkpoint(name, Path(name))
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
        "Check the name and the connection, or score without a model: --preset lexical"
    )


def _is_whole(folder: Path) -> bool:
    """Given no vocabulary, transformers makes an empty one, and every word would be unknown."""
    has_vocabulary = any(any(folder.glob(name)) for name in ("tokenizer.json", "vocab.*", "*.model"))
    return bool(_weights_in(folder)) and has_vocabulary and (folder / "config.json").exists()


def _weights_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(_WEIGHTS[0])) or sorted(folder.glob(_WEIGHTS[1]))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
