"""A source as one text, with the places of its passages or turns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from summlens.pipeline.basics.example import Part
from summlens.pipeline.formats.reading.chats import Turn, turns_in
from summlens.pipeline.formats.reading.records import clean

_PASSAGE_TEXT = ("text", "page_content", "content", "contents", "passage", "passage_text", "paragraph_text", "body")
_PASSAGE_TEXT_TOO = ("chunk", "snippet", "document", "context", "sentences")


@dataclass(frozen=True)
class Source:
    text: str | None
    parts: list[Part] = field(default_factory=list)
    instruction: str | None = None


def source_of(items: Sequence[Any]) -> Source | None:
    """From passages (strings, or objects with a text and perhaps a title) or from turns. None for anything else."""
    if not items:
        return Source(None)
    if len(items) == 1 and isinstance(items[0], str):
        return Source(clean(items[0]))
    if turns := turns_in(items):
        return conversation(turns)
    passages = [own for item in items if (own := _passage(item))]
    return _joined("passage", passages) if len(passages) == len(items) else None


def conversation(turns: Iterable[Turn]) -> Source:
    return _joined("turn", [(f"{turn.speaker}: " if turn.speaker else "", turn.text) for turn in turns if turn.text])


def _passage(item: Any) -> tuple[str, str] | None:
    """The line of its title, and its text."""
    if isinstance(item, str):
        return "", item
    if isinstance(item, list) and len(item) == 2 and isinstance(item[1], list):  # as in HotpotQA
        item = {"title": item[0], "sentences": item[1]}
    if not isinstance(item, dict):
        return None
    keys = [key for key in (*_PASSAGE_TEXT, *_PASSAGE_TEXT_TOO) if key in item]
    text = next((item[key] for key in keys if item[key]), "")
    if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
        text = " ".join(map(str.strip, text))
    if not (keys or item.keys() == {"title"}) or not isinstance(text, str):
        return None
    about = item.get("metadata")
    title = item.get("title") or (isinstance(about, dict) and about.get("title"))
    return f"{title}\n" if isinstance(title, str) else "", text


def _joined(kind: Literal["passage", "turn"], pieces: Sequence[tuple[str, str]]) -> Source:
    parts, start = list[Part](), 0
    for label, text in pieces:
        parts.append(Part(kind=kind, start=start, body=start + len(label), end=start + len(label) + len(text)))
        start = parts[-1]["end"] + 1
    return Source(clean("\n".join(label + text for label, text in pieces)) if pieces else None, parts)
