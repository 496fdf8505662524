"""Runs in a worker process: one request through the provider's own library, which the daemon never imports."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import anyio
from msgspec import Struct, json

from worldmodel.errors import UserError
from worldmodel.ipc.messages.models import ModelSettings
from worldmodel.learning.capture import clean

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BUSY = (408, 429, 500, 502, 503, 504, 529)


class Image(Struct, frozen=True):
    media_type: str
    base64: str


class Message(Struct, frozen=True):
    instructions: str
    material: str
    schema: bytes
    image: Image | None = None


class Reply(Struct, frozen=True):
    text: str = ""
    tokens: int | None = None
    """None if it is not known what the request cost."""
    failure: str = ""
    """For the audit."""
    detail: str = ""
    retry_after: float | None = None
    """Set if the server is only busy."""


class _Text(Struct):
    text: str = ""
    content: str | None = None


class _Choice(Struct):
    message: _Text
    finish_reason: str | None = None


class _Body(Struct):
    """What we read of either protocol's response. The libraries do not check it."""

    content: list[_Text] = []
    choices: list[_Choice] = []
    usage: dict[str, object] | None = None
    stop_reason: str | None = None


async def _anthropic(client: Any, settings: ModelSettings, message: Message) -> Any:
    content: list[object] = [{"type": "text", "text": message.material}]
    if image := message.image:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        content.insert(0, {"type": "image", "source": source})
    return await client.messages.with_raw_response.create(
        model=settings.model,
        max_tokens=settings.max_output_tokens,
        system=message.instructions,
        messages=[{"role": "user", "content": content}],
    )


async def _openai(client: Any, settings: ModelSettings, message: Message) -> Any:
    content: object = message.material
    if image := message.image:
        url = f"data:{image.media_type};base64,{image.base64}"
        content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": message.material}]
    # OpenAI has renamed the limit, and a server that ignored the new name would have none.
    limit = "max_completion_tokens" if client.base_url.host == "api.openai.com" else "max_tokens"
    return await client.chat.completions.with_raw_response.create(
        model=settings.model,
        messages=[{"role": "system", "content": message.instructions}, {"role": "user", "content": content}],
        response_format={
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": json.decode(message.schema)},
        },
        **{limit: settings.max_output_tokens},
    )


_PROVIDERS: dict[str, tuple[str, Callable[[Any, ModelSettings, Message], Awaitable[Any]]]] = {
    "anthropic": ("AsyncAnthropic", _anthropic),
    "openai": ("AsyncOpenAI", _openai),
}


def _key(settings: ModelSettings) -> str:
    if not (settings.api_key_file or settings.api_key_env):
        if not settings.base_url:
            raise UserError("Set api_key_file or api_key_env under [models].")
        return "none"  # A local server wants none, and the libraries want one.
    try:
        file = settings.api_key_file
        key = (Path(file).expanduser().read_text("utf-8-sig") if file else os.getenv(settings.api_key_env, "")).strip()
    except (OSError, ValueError) as error:
        raise UserError(f"[models] api_key_file cannot be read ({type(error).__name__}).") from None
    if not (key and key.isascii() and key.isprintable()):
        raise UserError(f"There is no key in [models] {'api_key_file' if file else 'api_key_env, for the daemon'}.")
    return key


def _client(sdk: ModuleType, settings: ModelSettings, key: str) -> Any:
    """The libraries would take an address, headers and credentials from variables that were set for other programs."""
    theirs = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(("OPENAI_", "ANTHROPIC_"))}
    try:
        may_use_proxy = urlsplit(settings.base_url).hostname not in _LOOPBACK
        return getattr(sdk, _PROVIDERS[settings.provider][0])(
            api_key=key,
            base_url=settings.base_url or None,
            max_retries=0,
            timeout=settings.timeout_seconds,
            http_client=sdk.DefaultAsyncHttpxClient(trust_env=may_use_proxy, follow_redirects=False),
        )
    finally:
        os.environ.update(theirs)


def _read(raw: bytes) -> Reply:
    try:
        body = json.decode(raw, type=_Body)
    except (ValueError, RecursionError):
        return Reply(failure="bad response", detail="That address does not speak the provider's protocol.")
    text = "".join([*(block.text for block in body.content), *(each.message.content or "" for each in body.choices)])
    counts = [(body.usage or {}).get(f"{part}_tokens") for part in ("input", "output", "prompt", "completion")]
    tokens = sum(count for count in counts if isinstance(count, int) and 0 < count < 2**32) or None
    if body.stop_reason == "max_tokens" or any(each.finish_reason == "length" for each in body.choices):
        return Reply("", tokens, "cut short", "The answer passed [models] max_output_tokens, or the model's context.")
    return Reply(text, tokens)


def _refusal(error: Any, key: str) -> Reply:
    wait = 1.0
    with suppress(ValueError):
        wait = max(0.0, float(error.response.headers.get("retry-after", "")))
    detail = clean(str(error.message).replace(key, "[key]") if len(key) > 4 else str(error.message), 300)
    return Reply("", 0, f"HTTP {error.status_code}", detail, wait if error.status_code in _BUSY else None)


async def _exchange(sdk: ModuleType, settings: ModelSettings, message: Message) -> Reply:
    key = _key(settings)
    try:
        async with _client(sdk, settings, key) as client:
            # Their time-out is for each read, which a server that trickles would never reach.
            with anyio.fail_after(settings.timeout_seconds):
                response = await _PROVIDERS[settings.provider][1](client, settings, message)
                return _read(await response.http_response.aread())
    except (TimeoutError, sdk.APITimeoutError):
        return Reply(failure="timed out", detail=f"[models] timeout_seconds is {settings.timeout_seconds:g}.")
    except sdk.APIStatusError as error:
        return _refusal(error, key)
    except sdk.APIConnectionError as error:
        was_sent = type(error.__cause__).__name__ not in ("ConnectError", "UnsupportedProtocol")
        return Reply(
            "", None if was_sent else 0, "no connection", "Check [models] base_url, and that the server is up."
        )


def send(settings: ModelSettings, message: Message) -> Reply:
    try:
        return anyio.run(_exchange, import_module(settings.provider), settings, message)
    except ModuleNotFoundError:
        return Reply("", 0, "not sent", "Install the extra: pip install 'worldmodel[models]'.")
    except UserError as error:
        return Reply("", 0, "not sent", str(error))
