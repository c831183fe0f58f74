"""Takes a prompt apart into the source and the instruction. What the prompts of an input share shows which is which."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from summlens.pipeline.formats.reading.chats import Turn
from summlens.pipeline.formats.reading.records import clean
from summlens.pipeline.formats.reading.sources import Source, conversation

_SUMMARISE = re.compile(
    r"summar[iy]|tl;?dr|résum[eé]|resum[ei][nr]|zusammen|riassum|samenvat|要約|总结|摘要|요약", re.I
)
_ORDER = re.compile(
    r"(?:please |can you |now )?(?:you are|write|answer|give|make|condense|shorten|rewrite|read|list|be|keep)\b", re.I
)
_OPENING_REQUEST = re.compile(
    r"(?:please |(?:can|could) you (?:please )?)?"
    r"(?:summari[sz]e|tl;?dr|(?:write|give|provide|create|generate|produce|make)\b[^\n]{0,60}\bsummary)\b"
    r"[^\n]{0,300}?(?::\s+|\n\s*)(?=\S)",
    re.I,
)
_HEADING = r"(?:article|text|document|context|source|input|content|passage|transcript|dialogue|conversation)s?:\s*"
_OPENING_MARKS = re.compile(rf"(?:\s*(?:#+ )?{_HEADING}|\s*<\w+>|\s*\"\"\"|\s*```|\s*\[INST\])*\s*", re.I)
_CLOSING_MARK = re.compile(r"\s*(?:</\w+>|\"\"\"|```|\[/INST\]|<\|)")
_REQUEST_LENGTH = 300
_GAP = "\n[…]\n"  # where the source stood


def _asks(text: str) -> bool:
    return bool(_SUMMARISE.search(text) or _ORDER.match(text.strip()))


def _is_only_a_request(text: str) -> bool:
    """One short line that orders or asks, with no text pasted after it."""
    text = text.strip()
    is_one_part = len(text) < _REQUEST_LENGTH and not re.search(r"\n|: \S", text)
    return is_one_part and (_asks(text) or (text.endswith("?") and ". " not in text))


def asks_for_a_summary(turns: Sequence[Turn]) -> bool:
    """Whether a chat hands a text to a model, rather than being the text to summarise."""
    given = [turn.text for turn in turns if turn.role != "assistant"]
    if not given or not all(turn.role for turn in turns):
        return False
    longest = max(map(len, given))
    is_one_exchange = sum(turn.role == "user" for turn in turns) == 1 and turns[0].role != "assistant"
    is_pasted = is_one_exchange and longest > 1.5 * sum(len(turn.text) for turn in turns if turn.role == "assistant")
    return is_pasted or any(_SUMMARISE.search(text[:_REQUEST_LENGTH] + text[-_REQUEST_LENGTH:]) for text in given)


@dataclass(frozen=True)
class _Frame:
    """What stands before and after the source in a message."""

    before: str
    after: str


class Template:
    """What the prompts of an input have in common."""

    def __init__(self, prompts: Iterable[Sequence[Turn]], *, is_conversation: bool, is_chat: bool) -> None:
        """In a conversation, only a system message can be an instruction: a greeting is shared too."""
        distinct = [own for own in dict.fromkeys(map(tuple, prompts)) if any(turn.text for turn in own)]
        counts = Counter(turn for own in distinct for turn in set(own))
        self._is_conversation = is_conversation
        self._recurring = {turn for turn, count in counts.items() if count > 1}
        self._shared = {turn for turn in self._recurring if counts[turn] == len(distinct)}
        if is_conversation:
            self._shared = {turn for turn in self._shared if turn.role == "system"}
        elif all(_is_only_a_request(turn.text) for turn in counts if turn not in self._shared):
            self._shared = set()  # one text, and several requests about it
        kept = (self._sorted(own)[0] for own in distinct)
        self._frames = _frames({max((turn.text for turn in own), key=len) for own in kept if own}, is_chat=is_chat)

    def adopt(self, earlier: Template) -> None:
        """What was an instruction in an earlier input is one here too, where there may be too few prompts to tell."""
        self._recurring |= earlier._recurring
        self._shared |= earlier._shared
        frames = [*earlier._frames, *self._frames]
        self._frames = sorted(frames, key=lambda frame: (len(frame.before), len(frame.after)), reverse=True)

    def split(self, turns: Sequence[Turn]) -> Source:
        kept, asked = self._sorted(turns)
        instruction = [turn.text.strip() for turn in asked]
        if kept and not self._is_conversation:
            main = kept[0] if len(kept) == 1 else max(kept, key=lambda turn: len(turn.text))
            before, text, after = self._unframed(main.text)
            kept[kept.index(main)] = Turn(main.speaker, text)
            instruction.insert(
                sum(turns.index(turn) < turns.index(main) for turn in asked),
                f"{before.strip()}{_GAP}{after.strip()}".strip() if after else before.strip(),
            )
        source = conversation(kept) if len(kept) > 1 or self._is_conversation else None
        text_alone = clean(kept[0].text) if kept else None
        shown = clean("\n\n".join(filter(None, instruction))) or None
        return Source(source.text, source.parts, shown) if source else Source(text_alone, [], shown)

    def _sorted(self, turns: Sequence[Turn]) -> tuple[list[Turn], list[Turn]]:
        """The turns that make the source, and those that make the instruction."""
        if len(turns) == 1 and turns[0].text.strip():
            return list(turns), []
        own = [turn for turn in turns if turn.text.strip() and turn not in self._shared]
        said = [turn for turn in own if turn.role != "system"]
        material = sum(len(turn.text) for turn in said if not _is_only_a_request(turn.text))
        kept = [turn for turn in own if not self._is_system_prompt(turn, material)]
        drafts = [] if self._is_conversation else _drafts(turns, kept)
        kept = [turn for turn in kept if turn not in drafts]
        if len(kept) > 1 and not self._is_conversation:
            is_talk = any(turn.role == "assistant" for turn in kept)
            requests = [turn for turn in (kept[-1:] if is_talk else kept) if _is_only_a_request(turn.text)]
            kept = [turn for turn in kept if turn not in requests] or kept
        return kept, [turn for turn in turns if turn not in kept and turn not in drafts]

    def _is_system_prompt(self, turn: Turn, material: int) -> bool:
        """A system message may also be where the source is, as in retrieval."""
        if turn.role != "system" or not material:
            return False
        return len(turn.text) < material or turn in self._recurring or _is_only_a_request(turn.text)

    def _unframed(self, text: str) -> tuple[str, str, str]:
        before = after = ""
        if frame := next((own for own in self._frames if text.startswith(own.before)), None):
            before, text = frame.before, text[len(frame.before) :]
            if frame.after and text.endswith(frame.after):
                after, text = frame.after, text[: -len(frame.after)]
        if request := _OPENING_REQUEST.match(text):  # one that not all share
            before, text = before + request[0], text[request.end() :]
        return before, text.strip() if before or after else text, after


def _drafts(turns: Sequence[Turn], kept: list[Turn]) -> list[Turn]:
    """Earlier summaries of the text, which would support the last one's errors."""
    answers = [turn for turn in kept if turn.role == "assistant"]
    if not answers:
        return []
    first = turns.index(answers[0])
    return answers if any(_SUMMARISE.search(turn.text) for turn in turns[:first]) else []


def _frames(texts: set[str], *, is_chat: bool) -> list[_Frame]:
    """That of each group of texts that open with one instruction, and last that of all of them."""
    groups = defaultdict(list)
    for text in sorted(texts):
        groups[text.partition("\n")[0]].append(text)
    instructed = [own for line, own in groups.items() if _asks(line[:_REQUEST_LENGTH])]
    frames = [_frame(own, is_chat=is_chat) for own in [*instructed, sorted(texts)] if len(own) > 1]
    return [frame for frame in frames if frame.before or frame.after]


def _frame(texts: list[str], *, is_chat: bool) -> _Frame:
    before = _opening(commonprefix(texts))  # noqa: RUF071
    if not is_chat and not _instructs(before):  # versions of one story open alike too
        before = _with_marks(before, 0)
    rests = [text[len(before) :] for text in texts]
    ending = commonprefix([rest[::-1] for rest in rests])[::-1]  # noqa: RUF071
    after = _closing(ending, has_opening=bool(before))
    middles = [rest[: len(rest) - len(after)] for rest in rests]
    if all(_is_only_a_request(re.sub(r"^\w+: ", "", middle)) for middle in middles):
        return _Frame("", "")  # one text, and several requests about it
    return _Frame(before, after)


def _instructs(opening: str) -> bool:
    """One of its sentences asks for something, or it leads up to the text."""
    leads_up = opening.rstrip().endswith((":", "：", ">", '"""', "```"))
    return leads_up or any(map(_asks, re.split(r"(?<=[.!?:])\s|\n", opening)))


def _opening(shared: str) -> str:
    """Texts may start alike by chance, so the instruction ends at the strongest boundary in what they share."""
    boundaries = [r"\n\s*\n|[:：][ \t]*\r?\n", r"\n"]
    for boundary in boundaries:
        if ends := [found.end() for found in re.finditer(boundary, shared)]:
            return _with_marks(shared, ends[-1])
    asked = [found.end() for found in _SUMMARISE.finditer(shared)]
    colon = re.compile(r":\s|：").search(shared, asked[-1] if asked else 0)
    if colon and (asked or len(shared[: colon.end()].split()) > 2):
        return _with_marks(shared, colon.end())
    stops = [found.end() for found in re.finditer(r"[.!?]\s|。", shared)]
    return _with_marks(shared, stops[-1]) if stops and _asks(shared) else _with_marks(shared, 0)


def _with_marks(shared: str, end: int) -> str:
    marks = _OPENING_MARKS.match(shared, end)
    return shared[: marks.end() if marks else end]


def _closing(shared: str, *, has_opening: bool) -> str:
    start = re.search(rf"\r?\n|{_CLOSING_MARK.pattern}", shared)
    after = shared[start.start() :] if start else ""
    sentences = re.split(r"(?<=[.!?])(?=\s)", shared[: len(shared) - len(after)])
    if asking := [i for i, sentence in enumerate(sentences) if i and _asks(sentence)]:  # on the source's last line
        after = "".join(sentences[asking[0] :]) + after
    is_set_off = has_opening and bool(re.match(r"\s*\n\s*\n", after))
    is_instruction = _asks(after) or after.rstrip().endswith((":", "：")) or _CLOSING_MARK.match(after) or is_set_off
    return after if is_instruction else ""
