"""The connections to one endpoint, and one exchange over them."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import httpx2
import openai
from pydantic_core import to_json

from workers.models.calls import Failure
from workers.models.deadlines import Deadlines
from workers.models.endpoints import OPENAI_KEY, Endpoint
from workers.models.replies import failed, read_error

LARGEST_REPLY = 32_000_000

_DEADLINES = Deadlines()


class Lines:
    """Each call borrows an openai client with one connection. A shared one looks over all of its own twice a call."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._tls = httpx2.create_ssl_context()  # shared, since it holds every root certificate
        self._all: list[openai.OpenAI] = []
        first = self._open()
        self._idle = deque([first])
        self._url = f"{first.base_url}chat/completions"
        self._headers = _own_headers(first, endpoint)

    def post(self, body: Mapping[str, Any], headers: Mapping[str, str]) -> bytes:
        """The reply to a chat request, or `CallFailed`."""
        # The library's errors hold the provider's words as they came, so they are kept out of tracebacks.
        deadline = time.monotonic() + (self._endpoint.timeout or 0)
        options: openai.RequestOptions = {"headers": {**self._headers, **headers}, "security": {"bearer_auth": True}}
        try:
            with self._borrowed() as client:
                # Not `chat.completions.create`, which walks through the body and the URL several times over.
                reply = client.post(
                    self._url, cast_to=httpx2.Response, content=to_json(body), options=options, stream=True
                )
                return _read_by(deadline, reply)
        except openai.APIStatusError as error:
            raise read_error(self._endpoint, error.status_code, error.body, error.response.headers) from None
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            detail = f"the call timed out; the limit is {self._endpoint.timeout:g} s"
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            detail = f"the connection failed: {error.__cause__ or error}"
        raise failed(self._endpoint, Failure.UNAVAILABLE, detail)

    def close(self) -> None:
        for client in self._all:
            client.close()

    @contextmanager
    def _borrowed(self) -> Iterator[openai.OpenAI]:
        try:
            client = self._idle.pop()  # the last to come back, whose connection is the likeliest to be open
        except IndexError:
            client = self._open()
        try:
            yield client
        finally:
            self._idle.append(client)

    def _open(self) -> openai.OpenAI:
        endpoint = self._endpoint
        client = openai.OpenAI(
            base_url=str(endpoint.url),
            api_key=endpoint.key or "none",  # never empty, or openai would look for a key by itself
            default_query=endpoint.query,
            timeout=httpx2.Timeout(endpoint.timeout, connect=min(endpoint.timeout or 10, 10)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(verify=self._tls),
        )
        self._all.append(client)
        return client


def _own_headers(client: openai.OpenAI, endpoint: Endpoint) -> dict[str, str | openai.Omit]:
    """openai makes headers of OPENAI_CUSTOM_HEADERS and the like, which are as little for others as its key is."""
    if endpoint.key_variable == OPENAI_KEY:
        return {}
    ambient = client.default_headers.keys() - {"Accept", "Content-Type", "User-Agent"}
    return {**dict.fromkeys(ambient, openai.omit), **client.auth_headers}


def _read_by(deadline: float, reply: httpx2.Response) -> bytes:
    """The library's timeout starts anew with each read, so a server that keeps the line open never meets it."""
    body = bytearray()
    with (
        closing(reply),
        _DEADLINES.hanging_up_at(deadline, reply.extensions["network_stream"].get_extra_info("socket")),
    ):
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY:
                raise httpx2.ReadError("the reply has no end")
    return bytes(body)
