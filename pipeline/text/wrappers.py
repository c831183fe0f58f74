"""What a chat model wraps round its answer: reasoning, the tokens of its template, and JSON."""

import json
import re

from summlens.pipeline.text.headings import asserts, has_verb
from summlens.pipeline.text.markup import blank, blank_matches
from summlens.pipeline.text.vocabulary import words_of

_THOUGHT = r"(?:(?:seed:)?think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|scratch_pad|inner_monologue)"
_REASONING = re.compile(
    # A template may have opened the block in the prompt, and a limit on tokens may have cut it off.
    rf"\A(?:(?!<{_THOUGHT}>).)*?</{_THOUGHT}>|(?<![a-z] )<({_THOUGHT})>.*?(?:</\1>|\Z)"
    r"|\A\s*<analysis>.*?</analysis>(?=\s*\S)|<\|START_THINKING\|>.*?(?:<\|END_THINKING\|>|\Z)"
    r"|\[THINK\].*?(?:\[/THINK\]|\Z)|◁think▷.*?(?:◁/think▷|\Z)|<\|begin_of_thought\|>.*?(?:<\|end_of_thought\|>|\Z)"
    r"|<\|channel\|>analysis.*?(?:<\|end\|>|(?=<\|channel\|>final)|\Z)|<(word_?count)>[^<]*</\2>"
    r"|\AThinking\.\.\.\n.*?\.\.\.done thinking\.",
    re.IGNORECASE | re.DOTALL,
)
_TURN = r"(?:<\|im_start\|>|<\|start_header_id\|>|<\|start\|>|<start_of_turn>)"
_TEMPLATE = re.compile(
    rf"(?:{_TURN}(?:user|system)\b|<\|(?:user|system)\|>)"
    r".*?(?:<\|(?:im_end|eot_id|end|assistant)\|>|<end_of_turn>|\Z)|\A.*\[/INST\]|<!\[CDATA\[|\]\]>"
    rf"|{_TURN}(?:assistant|model)\b|<\|channel\|>final|<[|｜][\w▁]{{1,40}}[|｜]>|<(?:end_of_turn|eos|bos)>|\[/?INST\]"
    r"|\A\s*<(?:summary|answer|response|output|result|final_answer)>"
    r"|\A\s*(?:assistant(?=\n\n)|(?:Assistant|AI):(?!.*\n\w+: ))",
    re.DOTALL,
)

_STRING = r"""(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)"""
_JSON_START = re.compile(
    r"""(?:^|(?<=: )|(?<=```json)|(?<=>))[ \t]*(?=(?:\[\s{0,80})?\{\s{0,80}["'][^"'\n]{1,80}["']\s*:|\[\s{0,80}["'])""",
    re.M,
)
_JSON_PART = re.compile(rf"(?P<key>{_STRING})\s*:\s*|(?P<value>{_STRING}|[\w.+-]+)|[\s,]+|.", re.DOTALL)
_ABOUT_ITSELF = re.compile(
    r"(?:\w*_)?(?:words|tokens|confidence|sentiment|tone|language|lang|ids?|index|format|category|tags|keywords|topics?"
    r"|citations?|sources?)|(?:(?:word|char|character|sentence|token|summary|confidence|sentiment|content|document)_?)?"
    r"(?:count|length|score|type)|model|role|success|finish_reason|stop_reason"
)
_UNSAID = frozenset({"reasoning", "thought", "thoughts", "thinking", "metadata"})
_ESCAPED_BREAK = re.compile(r"(?:(?<=[.:!?])|(?<=\\n))\\n")  # of a string that was saved unparsed
_ESCAPED_WORD = re.compile(r"(?:\\[nrt])|(?:[^\s\\]|\\[^nrt])+")
_NO_VALUES = frozenset({"null", "none", "ok", "success"})
_FRAGMENT = 4  # words: a shorter value says nothing without its key


def unwrap(text: str) -> str:
    if "<" in text or "[" in text or "◁" in text or text.startswith(("assistant", "Assistant:", "AI:", "Thinking...")):
        text = blank_matches(_TEMPLATE, blank_matches(_REASONING, text))
    parts, at, has_brackets = [], 0, "{" in text or "[" in text
    while has_brackets and (start := _JSON_START.search(text, at)):
        if not (values := _json_values(text, start.end())):
            break
        parts += [text[at : start.end()], values]
        at = start.end() + len(values)
    text = "".join([*parts, text[at:]])
    return _ESCAPED_BREAK.sub("\n ", text) if "\\n" in text else text


def _json_values(text: str, start: int) -> str | None:
    """As Markdown, with keys for headings. It is scanned, not parsed: offsets are needed, and it may be cut off."""
    parts: list[str] = []
    keys: list[str] = []  # the one in force at each depth
    key_at = None
    for part in _JSON_PART.finditer(text, start):
        written = blank(part[0])
        if part["key"]:
            keys[-1], key_at = part["key"][1:-1], len(parts)
            written = f"\n# {keys[-1].replace('_', ' ')}".ljust(len(written))
        elif value := part["value"]:
            if value[0] not in "\"'" and value.isalpha() and value.lower() not in ("true", "false", "null", "none"):
                return None  # prose that opens with a bracket
            if _is_said(value, keys):
                written = _unquoted(value) if value[0] in "\"'" else value
                if key_at is not None and keys[-1].lower() in ("title", "heading", "headline"):
                    parts[key_at], written = "\n#".ljust(len(parts[key_at])), " " + written[1:]
                elif key_at is not None and 0 < len(written.split()) < _FRAGMENT and "summary" not in keys[-1].lower():
                    parts[key_at] = f"\n {keys[-1].replace('_', ' ')}:".ljust(len(parts[key_at]))
                    written = written.replace("\n", " ", 1)
            elif key_at is not None:
                parts[key_at] = blank(parts[key_at])
            key_at = None
        elif part[0] in "{[":
            keys.append("")
            key_at, written = None, "\n"
        elif part[0] in "}]":
            keys.pop()
            if not keys:
                return "".join(parts) + "\n"
        elif "," in part[0]:
            written = "\n".ljust(len(written))
        parts.append(written)
    return "".join(parts)


def _is_said(value: str, keys: list[str]) -> bool:
    """Whether a value speaks of the source, and not of the answer that holds it."""
    named = [key.lower() for key in keys[-4:] if key] or [""]
    if value.strip("\"'").lower() in _NO_VALUES or not _UNSAID.isdisjoint(named):
        return False
    if value.isalpha():  # true or false
        return asserts(named[-1])
    return not _ABOUT_ITSELF.fullmatch(named[-1]) or (len(value.split()) >= _FRAGMENT and has_verb(words_of(value)))


def _unquoted(string: str) -> str:
    inner = string[1:].removesuffix(string[0])
    return ("\n" + _ESCAPED_WORD.sub(lambda word: _unescaped(word[0]).ljust(len(word[0])), inner)).ljust(len(string))


def _unescaped(word: str) -> str:
    try:
        return str(json.loads(f'"{word}"')).encode(errors="replace").decode() if "\\" in word else word
    except ValueError:
        return word.replace("\\", "")
