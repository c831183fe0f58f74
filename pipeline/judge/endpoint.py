"""An OpenAI-compatible server, and all the ways in which it fails to answer."""

import ipaddress
import os
import re
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.judge.prompt import INSTRUCTIONS, SCHEMA, Inquiry
from summlens.pipeline.store.verdicts import Claims

KEY = "OPENAI_API_KEY"
TOO_LONG, NO_ANSWER = "source too long", "no answer"

_TRIES, _TRIES_WHEN_LIMITED = 4, 10
_LONGEST_WAIT = 600  # seconds
_SMALLEST_WINDOW = 2000  # tokens: no server shortens a prompt to fewer
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_SAYS_TOO_LONG = re.compile(
    r"context.(length|size|window)|too (long|large)|too many tokens|max_model_len|maximum (model )?length", re.I
)


class Reply(NamedTuple):
    claims: Claims | None = None
    fault: str | None = None
    is_paid: bool = True  # the model ran
    detail: str = ""  # the server's own words


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Completion(BaseModel):
    """The client takes any body on trust."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def base_url(url: str) -> str:
    """No message repeats an address, which may hold a secret."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise SummLensError("--url is no web address. Give the API's base, such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query:
        raise SummLensError(f"Give --url without a password or a query. The key is read from {KEY}.")
    return url.rstrip("/").removesuffix("/chat/completions")


def is_loopback(host: str) -> bool:
    """Servers print 0.0.0.0 as their address, and it leads to this machine too."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _without_credentials(request: Any) -> None:
    """The client adds the account's ids and other headers from the environment, so only the needed ones stay."""
    for name in set(request.headers) - _PLAIN_HEADERS:
        del request.headers[name]


class Endpoint:
    """Threads share one. The client's own retries are off: they would pay again after a timeout, and would let other
    threads go on while the server asks for a pause."""

    def __init__(self, url: str, model: str, max_tokens: int | None, timeout: float, *, key_over_http: bool) -> None:
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SummLensError(f"{KEY} holds a line break or another character that no key has.")
        address = urlsplit(base_url(url))
        self._model, self._host = model, address.netloc
        is_local = is_loopback(address.hostname or "")
        self._withholds_key = not (is_local or address.scheme == "https" or key_over_http)
        self._client = openai.OpenAI(
            base_url=base_url(url),
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=10),
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # the texts go to this address alone
                mounts=dict.fromkeys(["http://", "https://", "all://"]) if is_local else None,  # None is no proxy
                event_hooks={"request": [_without_credentials] if self._withholds_key else []},
            ),
        )
        schema = {"name": "verdicts", "strict": True, "schema": SCHEMA}
        self._options: dict[str, Any] = {
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        if max_tokens:
            self._options["max_tokens"] = max_tokens
        self._resume_at = 0.0
        self._has_answered = False
        self._lock = threading.Lock()
        self.stopped = threading.Event()

    def close(self) -> None:
        self._client.close()

    def ask(self, question: Inquiry) -> Reply | None:
        """None if the run was stopped first. It raises for what would go wrong with every other question too."""
        messages: Any = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question.data}]
        tries = 0
        while self._may_send():
            options = self._options
            try:
                answer = self._client.chat.completions.with_raw_response.create(
                    model=self._model, messages=messages, **options
                )
            except openai.APITimeoutError:
                return Reply(fault=NO_ANSWER, is_paid=False, detail="The time ran out. Raise --timeout.")
            except openai.APIConnectionError:
                tries += 1
                if tries < _TRIES:
                    self.stopped.wait(_backoff(tries))
                elif self._has_answered:
                    return Reply(fault=NO_ANSWER, is_paid=False, detail="The connection was lost.")
                else:
                    raise SummLensError(f"{self._host} cannot be reached. Is --url right, and the server up?") from None
            except openai.APIStatusError as error:
                self._has_answered = True
                if self._does_without(error, options):
                    continue
                tries += 1
                if reply := self._after(error, tries):
                    return reply
            else:
                self._has_answered = True
                return self._read(question, answer.text)
        return None

    def _may_send(self) -> bool:
        while not self.stopped.is_set() and (left := self._resume_at - time.monotonic()) > 0:
            self.stopped.wait(left)
        return not self.stopped.is_set()

    def _does_without(self, error: openai.APIStatusError, sent: dict[str, Any]) -> bool:
        """Some models take no temperature, no schema, or the limit under its newer name only."""
        if error.status_code not in (400, 422):
            return False
        said = error.response.text.replace("json_schema", "response_format")
        refused = [name for name in ("temperature", "response_format") if name in sent and name in said]
        is_renamed = "max_tokens" in sent and "max_completion_tokens" in said and not _SAYS_TOO_LONG.search(said)
        with self._lock:
            options = {name: value for name, value in self._options.items() if name not in refused}
            if is_renamed and "max_tokens" in options:
                options["max_completion_tokens"] = options.pop("max_tokens")
            self._options = options
        return bool(refused) or is_renamed

    def _after(self, error: openai.APIStatusError, tries: int) -> Reply | None:
        """None once it is time to try again."""
        status, said = error.status_code, self._words_of(error)
        if status in (401, 403) and self._withholds_key:
            raise SummLensError(
                f"{self._host} refuses a request without a key. It says: {said}\n"
                f"{KEY} is not sent over http, where others could read it. Use https, or add --key-over-http."
            )
        if status in (401, 403):
            whose = f"the key in {KEY}" if self._key else f"a request without a key, which is read from {KEY}"
            raise SummLensError(f"{self._host} refuses {whose}. It says: {said}")
        if status in (404, 405) or status < 400:
            raise SummLensError(
                f"{self._host} has no model {self._model!r} at that address. It says: {said}\n"
                "Check --model, and --url, which usually ends in /v1."
            )
        if status == 402 or error.code == "insufficient_quota":
            raise SummLensError(f"The account has no credit left. {self._host} says: {said}")
        if status == 413 or (status != 429 and _SAYS_TOO_LONG.search(error.response.text)):
            return Reply(fault=TOO_LONG, is_paid=False, detail=said)
        if error.code == "content_filter":
            return Reply(fault="refused", is_paid=False, detail=said)
        if (status < 500 and status not in (408, 429)) or tries >= (_TRIES_WHEN_LIMITED if status == 429 else _TRIES):
            return Reply(fault=NO_ANSWER, is_paid=False, detail=said)
        asked = _retry_after(error.response.headers.get("retry-after", ""))
        if asked is None and status != 429:
            self.stopped.wait(_backoff(tries))
        elif (seconds := _backoff(tries) if asked is None else asked) > _LONGEST_WAIT:
            raise SummLensError(f"{self._host} asks for a pause of {seconds / 60:,.0f} minutes. Come back then.")
        else:
            with self._lock:
                self._resume_at = max(self._resume_at, time.monotonic() + seconds)
        return None

    def _words_of(self, error: openai.APIStatusError) -> str:
        message = error.body.get("message") if isinstance(error.body, dict) else None
        words = self._without_key(str(message or error.response.text)).split()
        return f"{error.status_code} {''.join(filter(str.isprintable, ' '.join(words)))[:300]}"

    def _without_key(self, text: str) -> str:
        """A server may repeat it. A short one is a placeholder, and could be a word of any text."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _read(self, question: Inquiry, body: str) -> Reply:
        try:
            completion = _Completion.model_validate_json(self._without_key(body))
        except ValidationError:
            return Reply(fault=NO_ANSWER, is_paid=False, detail="What came back is no chat completion. Check --url.")
        choice = completion.choices[0]
        tokens_read = (completion.usage and completion.usage.prompt_tokens) or 0
        if _SMALLEST_WINDOW <= tokens_read < len(question.source.split()):  # Ollama drops what does not fit, in silence
            return Reply(fault=TOO_LONG, is_paid=False, detail=f"The server read only {tokens_read:,} tokens.")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Reply(fault="refused")
        if choice.finish_reason == "length":
            return Reply(fault="cut off")
        claims = question.read(choice.message.content or "")
        return Reply(claims) if claims else Reply(fault="unreadable answer")


def _backoff(tries: int) -> float:
    return min(0.25 * 2.0**tries, 30)


def _retry_after(header: str) -> float | None:
    """It is a number of seconds, or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
