"""A model's files, and how they are known again."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from safetensors import SafetensorError
from tokenizers import Tokenizer, normalizers
from tokenizers.models import Unigram

from summlens.pipeline.basics.cache import kept
from summlens.pipeline.basics.errors import SummLensError, first_line

MAX_TOKENS = 512
_LARGE = 50 << 20
SIDE_FILES = ("*.json", "*.txt", "*.model", "*.jinja")
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path

    @property
    def is_whole(self) -> bool:
        """Given no vocabulary, transformers makes an empty one, and every word would be unknown."""
        return bool(self._weights and self._vocabulary) and (self.folder / "config.json").exists()

    @cached_property
    def digests(self) -> dict[Path, str]:
        """The SHA-256 of each file that bears on what the model does."""
        settings = self._files("config.json", "tokenizer_config.json", "generation_config.json", "*.jinja")
        return {path: _sha256(path) for path in [*self._weights, *self._vocabulary, *settings]}

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights, the settings and the vocabulary: a copy in a folder is known for the same model."""
        return hashlib.sha256("".join(self.digests.values()).encode()).hexdigest()[:12]

    @property
    def _weights(self) -> list[Path]:
        return self._files(WEIGHTS[0]) or self._files(WEIGHTS[1])

    @property
    def _vocabulary(self) -> list[Path]:
        return self._files("tokenizer.json") or self._files("vocab.*", "merges.txt", "*.model")

    def _files(self, *patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(self.folder.glob(pattern)) if path.exists()]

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
        return read_tokenizer(self.tokenizer_file(**options))

    def tokenizer_file(self, **options: bool) -> Path:
        """It is kept ready made, because transformers takes seconds to import."""
        name = "-".join(
            ["tokenizer", self.fingerprint, version("transformers"), *(f"{k}={v}" for k, v in options.items())]
        )

        def save(folder: Path) -> None:
            self.load_tokenizer(**options).backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

        return kept(name, save) / "tokenizer.json"

    def cls_and_sep(self) -> list[int]:
        """The ids of those that it has."""

        def save(folder: Path) -> None:
            loaded = self.load_tokenizer()
            ids = [own for own in (loaded.cls_token_id, loaded.sep_token_id) if own is not None]
            (folder / "ids.json").write_text(json.dumps(ids))

        return list(json.loads((kept(f"markers-{self.fingerprint}", save) / "ids.json").read_bytes()))

    def load_tokenizer(self, **options: bool) -> Any:
        """As transformers has it."""
        loaded = self._load("AutoTokenizer", **options)
        if (tokenizer := getattr(loaded, "backend_tokenizer", None)) is None:
            raise SummLensError(f"The model {self.name} has a tokenizer that cannot say where its pieces stand.")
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
            raise SummLensError(f"The model {self.name} cannot be loaded: {first_line(error)}") from error


def read_tokenizer(path: Path) -> Any:
    """A `tokenizers.Tokenizer` that neither pads nor cuts, and takes a literal `</s>` for text."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _sha256(path: Path) -> str:
    """A large file is read once for as long as it stays untouched, since reading is a good part of a small run."""

    def digest() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    if (stat := path.stat()).st_size < _LARGE:
        return digest()
    marks = (path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    name = f"digest-{hashlib.sha256(repr(marks).encode()).hexdigest()[:16]}"
    return (kept(name, lambda folder: (folder / "sha256").write_text(digest())) / "sha256").read_text()
