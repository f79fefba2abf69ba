"""Reading what a chat server sent back. Compatible servers leave out, or set to null, almost any part of it."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from workers.models.calls import Answer, CallFailed, Failure, Usage, estimate_tokens
from workers.models.endpoints import Endpoint

LONGEST_PAUSE = 300  # seconds; a provider that asks for more has run out for the hour or the day

# Local servers take any word for a key, and a patch that happens to use that word must keep it.
_SECRET = re.compile(r"\S{20}|(?=.*\d)(?=.*[A-Za-z])\S{8}")

_BY_STATUS = {
    401: Failure.KEY_REFUSED,
    402: Failure.QUOTA_SPENT,
    403: Failure.KEY_REFUSED,
    404: Failure.UNKNOWN_MODEL,
    408: Failure.UNAVAILABLE,
    409: Failure.UNAVAILABLE,
    429: Failure.THROTTLED,
}
# An error's code or type says more than its status: a spent quota comes as 429, 403 or 400.
_BY_CODE = {
    re.compile(r"insufficient_(quota|credit|balance)|spend_limit|credit_balance|arrearage"): Failure.QUOTA_SPENT,
    re.compile(r"invalid_api_key|authentication_error"): Failure.KEY_REFUSED,
    re.compile(r"model_not_found"): Failure.UNKNOWN_MODEL,
    re.compile(r"rate_limit"): Failure.THROTTLED,
    re.compile(r"context_length|content_filter|content_policy"): Failure.REQUEST_REFUSED,
}
_WORDING = {
    Failure.UNAVAILABLE: "gave no answer",
    Failure.THROTTLED: "keeps throttling calls",
    Failure.QUOTA_SPENT: "says that the quota is spent",
    Failure.KEY_REFUSED: "refused the key",
    Failure.UNKNOWN_MODEL: "was not found: check the model's name and the URL",
    Failure.REQUEST_REFUSED: "refused the request",
}


_Count = Annotated[int, Field(ge=0, lt=2**40)]  # the store adds them up in 64 bits


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _InputDetails(BaseModel):
    cached_tokens: _Count | None = None


class _Usage(BaseModel):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _InputDetails | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


def read_answer(endpoint: Endpoint, body: bytes, estimated_input: int, seconds: float) -> Answer:
    """The answer in a 200. One with no choice or no content is an empty answer, since it may have been paid for."""
    try:
        completion = _Completion.model_validate(json.loads(body))
    except (ValueError, ValidationError, RecursionError):
        raise failed(endpoint, Failure.UNAVAILABLE, "its reply is not a chat completion") from None
    choice = completion.choices[0] if completion.choices else _Choice()
    if error := completion.error or choice.error:
        raise read_error(endpoint, 200, error, {})
    text = _text_of(choice.message or _Message())
    if _SECRET.match(endpoint.key):  # a gateway may echo the request's headers
        text = text.replace(endpoint.key, "[key]")
    usage = _usage_of(completion.usage or _Usage(), endpoint, estimated_input, text)
    cut_off = choice.finish_reason in ("length", "content_filter", "error")
    return Answer(text, usage, cut_off, endpoint.model, round(seconds, 3))


def read_error(endpoint: Endpoint, status: int, error: object, headers: Mapping[str, str]) -> CallFailed:
    fields = error if isinstance(error, dict) else {}
    if status == 200 and str(fields.get("code")).isdecimal():
        status = int(fields["code"])
    pause = _retry_after(headers)
    failure = _failure_of(status, f"{fields.get('code')} {fields.get('type')}".lower())
    said = fields.get("message") or fields.get("detail") or error or "no reason given"
    if failure is Failure.THROTTLED and pause and pause > LONGEST_PAUSE:
        failure, said = Failure.QUOTA_SPENT, f"try again in {pause / 60:.0f} minutes"
    if failure is Failure.KEY_REFUSED and status != 403:  # here providers quote a part of the key
        said = _about_the_key(endpoint)
    return failed(endpoint, failure, f"HTTP {status}: {said}", pause and min(pause, LONGEST_PAUSE))


def failed(endpoint: Endpoint, failure: Failure, detail: str, retry_after: float | None = None) -> CallFailed:
    """A failure whose message is one short, printable line without the key."""
    if endpoint.key:
        detail = re.sub(rf"(?<![A-Za-z0-9]){re.escape(endpoint.key)}(?![A-Za-z0-9])", "[key]", detail)
    line = "".join(filter(str.isprintable, " ".join(detail.split())[:300]))
    host = endpoint.url.host if endpoint.url else ""
    return CallFailed(failure, f"{endpoint.model} at {host} {_WORDING[failure]} ({line}).", retry_after)


def _failure_of(status: int, code: str) -> Failure:
    by_status = _BY_STATUS.get(status, Failure.REQUEST_REFUSED if 300 <= status < 500 else Failure.UNAVAILABLE)
    return next((failure for pattern, failure in _BY_CODE.items() if pattern.search(code)), by_status)


def _about_the_key(endpoint: Endpoint) -> str:
    if endpoint.key_variable is None:
        return "the endpoint has no key_variable"
    return f"check {endpoint.key_variable}" if endpoint.key else f"{endpoint.key_variable} is not set"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(mktime_tz(date) - time.time(), 0) if date else None


def _text_of(message: _Message) -> str:
    content = message.content or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    return text.encode(errors="replace").decode()  # half of a surrogate pair could not be stored


def _usage_of(usage: _Usage, endpoint: Endpoint, estimated_input: int, text: str) -> Usage:
    """Estimated where the server does not count, so that ceilings on tokens and cost still hold."""
    read = usage.prompt_tokens or estimated_input
    cached = min((usage.prompt_tokens_details or _InputDetails()).cached_tokens or 0, read)
    written = usage.completion_tokens or estimate_tokens(text)
    return Usage(1, read, cached, written, endpoint.prices.cost(read, cached, written) if endpoint.prices else 0.0)
