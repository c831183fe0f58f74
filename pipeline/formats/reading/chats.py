"""Messages and answers, in the forms of the chat APIs and of fine-tuning data."""

from typing import Any, NamedTuple

FINISH_REASONS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason")
_LENGTH_LIMIT = frozenset({"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"})
_SPEAKERS = ("speaker", "role", "from", "author", "sender", "speaker_name", "speaker_id", "name", "user")
_WORDS = ("content", "text", "value", "parts", "utterance", "message", "tool_calls")
_ROLES = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys(["assistant", "gpt", "model", "ai", "bot", "chatgpt"], "assistant"),
    **dict.fromkeys(["tool", "function", "function_call", "observation", "ipython"], "tool"),
}
_WRAPPERS = ("body", "message", "choices", "candidates", "generations", "output")
_TEXTS = ("content", "parts", "text", "output_text", "completion", "response", "summary_text", "generated_text")


class Turn(NamedTuple):
    speaker: str
    text: str

    @property
    def role(self) -> str | None:
        """system, user, assistant or tool. None for a person's name."""
        return _ROLES.get(self.speaker.strip().lower())


class Answer(NamedTuple):
    text: str | None  # None where the request failed
    is_truncated: bool = False


def turns_in(value: Any) -> list[Turn]:
    """Empty unless the value is a list of turns."""
    if not isinstance(value, list | tuple):
        return []
    turns = []
    for item in value:
        if (turn := _turn(item)) is None:
            return []
        turns.append(turn)
    return turns if any(turn.speaker for turn in turns) else []


def _turn(item: Any) -> Turn | None:
    if not isinstance(item, dict):
        return None
    if "role" in item and "content" in item and item.get("speaker") is None:  # by far the most common
        return Turn(str(item["role"] or ""), text_of(item["content"]))
    words = next((item[key] for key in _WORDS if item.get(key)), None)
    if item.get("type") in ("human", "ai", "system"):  # LangChain
        return Turn(item["type"], text_of(words or item.get("data")))
    if item.get("type") in ("function_call", "function_call_output", "reasoning"):  # OpenAI's Responses
        return Turn("tool", text_of(item.get("output")))
    if item.keys() == {"role"}:
        return Turn(str(item["role"] or ""), "")
    is_passage = "title" in item and "speaker" not in item  # which may well have an author
    if is_passage or item.keys().isdisjoint(_SPEAKERS) or item.keys().isdisjoint(_WORDS):
        return None
    speaker = next((item[key] for key in _SPEAKERS if item.get(key) is not None), "")
    if isinstance(speaker, dict):
        speaker = speaker.get("name") or speaker.get("role") or ""
    return Turn(str(speaker), text_of(words))


def text_of(content: Any) -> str:
    """Of a text or a list of parts. Pictures, tool calls and a model's reasoning have none."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        # Anthropic splits an answer wherever a citation starts or ends, even within a sentence.
        is_cited = any(isinstance(part, dict) and isinstance(part.get("citations"), list) for part in content)
        return ("" if is_cited else "\n").join(filter(None, map(text_of, content)))
    if not isinstance(content, dict) or content.get("thought") or content.get("type") in ("thinking", "reasoning"):
        return ""
    if isinstance(attached := content.get("source"), dict):
        return text_of(attached.get("data") if attached.get("type") == "text" else attached.get("content"))
    return text_of(content.get("text") or content.get("content") or content.get("parts") or content.get("refusal"))


def last_answer(turns: list[Turn]) -> int | None:
    """Its place. A chat that ends with a request has none, as an earlier answer is to something else."""
    return len(turns) - 1 if turns and turns[-1].role == "assistant" else None


def is_length_limit(reason: Any) -> bool:
    return isinstance(reason, str) and reason.lower() in _LENGTH_LIMIT


def answer_in(value: Any) -> Answer | None:
    """From a chat, a message, or an API's whole response. None where the value is none of these."""
    if isinstance(value, list):
        return _answer_in_list(value)
    if not isinstance(value, dict):
        return None
    details = value.get("incomplete_details")
    reasons = [*map(value.get, FINISH_REASONS), isinstance(details, dict) and details.get("reason")]
    is_truncated = any(map(is_length_limit, reasons))
    if value.get("error") or value.get("type") in ("errored", "canceled", "expired", "error"):
        return Answer(None)
    if str(value.get("status_code") or 200)[0] != "2":
        return Answer(None)
    for key in _WRAPPERS:
        if isinstance(value.get(key), dict | list) and (inner := answer_in(value[key])):
            return Answer(inner.text, inner.is_truncated or is_truncated)
    if keys := [key for key in (*_TEXTS, "refusal") if key in value]:
        return Answer(next(filter(None, (text_of(value[key]) for key in keys)), None), is_truncated)
    return Answer(None, is_truncated) if any(reasons) or "promptFeedback" in value else None


def _answer_in_list(items: list[Any]) -> Answer | None:
    if not items:
        return Answer(None)
    if not all(isinstance(item, dict) for item in items):
        return None
    are_choices = "role" not in items[0] and not items[0].keys().isdisjoint(("message", "index", *FINISH_REASONS))
    if are_choices:  # the first counts
        return answer_in(items[0])
    if turns := turns_in(items):
        if last_answer(turns) is None:
            return Answer(None)
        return Answer(turns[-1].text or text_of(items[-1].get("refusal")) or None, _ends_at_limit(items[-1]))
    if any("type" in item or "text" in item for item in items):
        return Answer(text_of(items) or None)
    return answer_in(items[0]) if len(items) == 1 else None


def _ends_at_limit(message: dict[str, Any]) -> bool:
    holders = [message, message.get("response_metadata")]
    return any(is_length_limit(own.get(key)) for own in holders if isinstance(own, dict) for key in FINISH_REASONS)
