"""A manifest of format 1, in the terms of today's. Its files are never changed by reading."""

from typing import Any

# Format 1 named the models that ran, and not whether the user or the preset had chosen them.
_PRESET_ENCODERS = {
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_PRESET_CHECKERS = {"cross-encoder/nli-deberta-v3-xsmall", "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"}


def upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    fields = dict(fields)
    preset, signature = fields.pop("preset"), fields["signature"]
    encoder, *checkers = (fields["models"][:-1] if preset == "paper" else fields["models"]) or [None]
    settings = {"preset": preset, "language": signature["language"]}
    if encoder not in _PRESET_ENCODERS:
        settings["encoder"] = encoder
    if len(checkers) == 1 and checkers[0] not in _PRESET_CHECKERS:
        settings["checker"] = checkers[0]
    if "spacy" in signature:  # such as core_web_md-3.8.0, whose package is en_core_web_md
        settings["spacy_model"] = f"{signature['language']}_{signature['spacy'].rpartition('-')[0]}"
    only_input = {
        "name": fields["name"],
        "fingerprint": fields["input"],
        "columns": fields["columns"],
        "schema": fields["input_schema"],
        "first_row": 0,
        "examples": fields["examples"],
    }
    return fields | {"settings": settings, "inputs": [only_input], "metrics": {}}
