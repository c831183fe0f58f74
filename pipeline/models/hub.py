"""Finding a model: in a folder, among earlier downloads, or on the Hugging Face hub."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import constants

from summlens.pipeline.basics.errors import SummLensError, first_line
from summlens.pipeline.models.checkpoint import SIDE_FILES, WEIGHTS, Checkpoint


class Pin(NamedTuple):
    revision: str
    fingerprint: str  # a mirror may serve only `main`, so this is what counts


# The presets' models, as the adapters, the coefficients and the published figures know them.
PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin("1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "db596f51007f"),
    "cross-encoder/nli-deberta-v3-xsmall": Pin("a150876415327c80daeff35ca6f68f5ed8cf5c24", "4345bbfba9b9"),
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": Pin("6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "89e4c62d15f9"),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "57a1a259a81b"
    ),
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": Pin("8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c", "a008aee5d0db"),
    "FacebookAI/roberta-large": Pin("722cf37b1afa9454edce342e7895e588b6ff1d59", "e3f2f76238f6"),
}


def find_checkpoint(name: str, way_out: str = "score without a model: --preset lexical") -> Checkpoint:
    """A folder, else the local copy of a hub model, else a download. A damaged copy is fetched again."""
    if Path(name).is_dir():
        if not (checkpoint := Checkpoint(name, Path(name))).is_whole:
            raise SummLensError(f"The model folder {name} needs weights, a config.json and a tokenizer's files.")
        return checkpoint
    if Path(name).is_absolute():
        raise SummLensError(f"There is no model folder {name}.")
    revisions = [PINS[name].revision, "main"] if name in PINS else ["main"]
    has_copy = False
    for revision in revisions:
        with suppress(OSError, ValueError):
            if (copy := _local_copy(name, revision)).is_whole:
                if _is_right(copy):
                    return copy
                has_copy = True
    try:
        return _download(name, revisions, afresh=has_copy)
    except Exception as error:  # the hub's client passes on those of httpx and Xet, which share no other base
        raise SummLensError(
            f"The model {name} is not a folder, and could not be fetched from the Hugging Face hub: "
            f"{first_line(error)}\nCheck the name and the connection, or {way_out}"
        ) from error


def _local_copy(name: str, revision: str) -> Checkpoint:
    """By the documented layout of the hub's cache, since its client takes a third of a second to import."""
    folder = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    commit = ref.read_text("utf-8") if (ref := folder / "refs" / revision).exists() else revision
    return Checkpoint(name, folder / "snapshots" / commit)


def _download(name: str, revisions: list[str], *, afresh: bool) -> Checkpoint:
    from huggingface_hub import model_info
    from huggingface_hub.errors import HfHubHTTPError

    try:
        model_info(name, revision=revisions[0])  # unlike a download, it gives up at once where there is no hub
    except HfHubHTTPError:
        if len(revisions) == 1:
            raise
        return _download(name, revisions[1:], afresh=afresh)
    checkpoint = _snapshot(name, revisions[0], force_download=afresh)
    if checkpoint is None:
        raise SummLensError("it lacks weights or a tokenizer for transformers")
    if not _is_right(checkpoint):
        raise SummLensError(
            "the files that arrived are damaged, or not those that this version of SummLens was made for"
        )
    return checkpoint


def _snapshot(name: str, revision: str, *, force_download: bool) -> Checkpoint | None:
    from huggingface_hub import snapshot_download

    for weights in WEIGHTS:
        folder = snapshot_download(
            name, revision=revision, allow_patterns=[*SIDE_FILES, weights], force_download=force_download
        )
        if (checkpoint := Checkpoint(name, Path(folder))).is_whole:
            return checkpoint
    return None


def _is_right(checkpoint: Checkpoint) -> bool:
    """The hub's cache names a large file by its SHA-256."""
    if checkpoint.name in PINS:
        return checkpoint.fingerprint == PINS[checkpoint.name].fingerprint
    named = {path.resolve().name: digest for path, digest in checkpoint.digests.items()}
    return all(name == digest for name, digest in named.items() if len(name) == len(digest))
