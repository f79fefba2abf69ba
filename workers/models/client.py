"""The model client. Importing it imports openai, which is slow: do so only where a model is called."""

import threading
import time
from collections.abc import Callable
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random_exponential

from workers.models.calls import SAMPLE_HEADER, Answer, CallFailed, Failure, Request, estimate_tokens
from workers.models.counters import Counters, counters_at
from workers.models.endpoints import Endpoint, Lineup
from workers.models.limits import Gate
from workers.models.lines import Lines
from workers.models.replies import failed, read_answer

LONE_FAILURES = 8


class Client:
    """Sends each role's requests to its endpoint. One client serves all the threads of a process."""

    def __init__(self, lineup: Lineup, redis_url: str | None = None) -> None:
        distinct = {endpoint.model_dump_json(): endpoint for endpoint in lineup.values()}
        providers = {name: _Provider(endpoint, counters_at(redis_url)) for name, endpoint in distinct.items()}
        self._providers = {role: providers[endpoint.model_dump_json()] for role, endpoint in lineup.items()}

    def ask(self, request: Request, *, backlog: bool = False, before_send: Callable[[], None] = lambda: None) -> Answer:
        """Answer, or raise `CallFailed`. `before_send` runs after each wait, and may raise to call the request off."""
        return self._providers[request.role].ask(request, backlog, before_send)

    def close(self) -> None:
        """Make the calls that are still waiting fail at once."""
        for provider in self._providers.values():
            provider.close()


class _Provider:
    def __init__(self, endpoint: Endpoint, counters: Counters) -> None:
        self._endpoint = endpoint
        self._gate = Gate(endpoint, counters, self._sleep)
        self._lines = Lines(endpoint)
        self._closed = threading.Event()
        self._takes_schemas = True
        self.answered_at = 0.0

    def ask(self, request: Request, backlog: bool, before_send: Callable[[], None]) -> Answer:
        if not (self._endpoint.key.isascii() and self._endpoint.key.isprintable()):
            detail = f"{self._endpoint.key_variable} holds characters that no key has"
            raise failed(self._endpoint, Failure.KEY_REFUSED, detail)
        tokens = sum(estimate_tokens(message.content) for message in request.messages)

        def send(with_schema: bool) -> Answer:
            self._gate.enter(tokens, backlog=backlog)
            before_send()
            return self._send(request, with_schema, tokens)

        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, CallFailed) and error.failure.is_passing),
            stop=_Patience(self, self._endpoint.patience or 0),
            wait=wait_random_exponential(multiplier=0.5, max=8),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._with_schema_if_taken, request, send)

    def close(self) -> None:
        self._closed.set()
        self._lines.close()

    def _with_schema_if_taken(self, request: Request, send: Callable[[bool], Answer]) -> Answer:
        """Servers word a refusal of `response_format` in many ways, so the proof is that the call works without it."""
        if request.schema is None or not self._takes_schemas:
            return send(False)
        try:
            return send(True)
        except CallFailed as error:
            if error.failure is not Failure.REQUEST_REFUSED and "response_format" not in str(error):
                raise
        answer = send(False)
        self._takes_schemas = False
        return answer

    def _send(self, request: Request, with_schema: bool, tokens: int) -> Answer:
        started = time.monotonic()
        try:
            body = self._lines.post(_body(self._endpoint, request, with_schema), {SAMPLE_HEADER: str(request.sample)})
            answer = read_answer(self._endpoint, body, tokens, time.monotonic() - started)
        except CallFailed as error:
            if error.retry_after or error.failure is Failure.THROTTLED:
                self._gate.pause(error.retry_after or 1)
            raise
        self._gate.settle(answer.usage.tokens - tokens)
        self.answered_at = time.monotonic()
        return answer

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise failed(self._endpoint, Failure.UNAVAILABLE, "the client was closed")


class _Patience:
    """When to stop trying one call: once the provider has answered nobody for too long, or fails only this call."""

    def __init__(self, provider: _Provider, seconds: float) -> None:
        self._provider = provider
        self._seconds = seconds
        self._failed_at: list[float] = []
        self._lone_failures = 0

    def __call__(self, _: RetryCallState) -> bool:
        now, answered_at = time.monotonic(), self._provider.answered_at
        if self._failed_at and answered_at > self._failed_at[-1]:
            self._lone_failures += 1
        self._failed_at.append(now)
        silence = now - max(self._failed_at[0], answered_at)
        return silence >= self._seconds or self._lone_failures >= LONE_FAILURES


def _body(endpoint: Endpoint, request: Request, with_schema: bool) -> dict[str, Any]:
    messages = [{"role": each.role, "content": each.content} for each in request.messages]
    body: dict[str, Any] = {"model": endpoint.model, "messages": messages}
    if endpoint.effort:
        body["reasoning_effort"] = endpoint.effort
    if with_schema:
        schema = {"name": request.purpose, "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body | endpoint.body
