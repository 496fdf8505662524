"""The one way out to a language model: redacted, capped, timed, audited, and checked against a schema.

A request's greatest possible cost is stored before it is sent, so neither a crash nor a race can pass the cap.
"""

import base64
import hashlib
import re
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio
import msgspec

from worldmodel.config import PrivacySettings
from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.files import read_small
from worldmodel.integrations.models.client import Image, Message, Reply, send
from worldmodel.ipc.messages.models import ModelCall, ModelSettings, ModelStatus
from worldmodel.redaction import redact
from worldmodel.store import models as rows
from worldmodel.workers.processes import in_process

A = TypeVar("A")

MAX_PROMPT = 100_000
MAX_IMAGE_BYTES = 3_750_000
"""Anthropic takes 5 MB of base64."""
LONGEST_WAIT_SECONDS = 30
# No tokenizer makes more tokens than a text has bytes. These cover the chat template, and one image.
_FRAMING_TOKENS, _IMAGE_TOKENS = 200, 50_000
_IMAGE_TYPES = {rb"\x89PNG": "png", rb"\xff\xd8\xff": "jpeg", rb"GIF8": "gif", rb"(?s)RIFF....WEBP": "webp"}
_ADDRESS = re.compile(r"(?i)https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[!-~]*)?")


class Malformed(UserError):
    """The model answered, but not in the shape that was asked for. It may do better if told why."""


def schema_of(answer: type) -> str:
    """With the object at its root, where endpoints look for it."""
    schema = msgspec.json.schema(answer)
    root = schema["$defs"].pop(schema.pop("$ref").rpartition("/")[2])
    return msgspec.json.encode(root | schema).decode()


def parse(text: str, answer: type[A]) -> A:
    """Models put thoughts before their JSON, and fences around it."""
    said = text.rpartition("</think>")[2]
    try:
        return msgspec.json.decode(said[max(said.find("{"), 0) : said.rfind("}") + 1], type=answer)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"The answer is not JSON of the schema: {str(error)[:300]}") from None


def read_image(path: str) -> Image:
    data = read_small(path, MAX_IMAGE_BYTES)
    if not (kind := next((kind for mark, kind in _IMAGE_TYPES.items() if re.match(mark, data)), "")):
        raise UserError(f"{path} is not a PNG, JPEG, GIF or WebP image.")
    return Image(f"image/{kind}", base64.b64encode(data).decode())


def _prepared(
    instructions: str, material: str, answer: type, image: Image | None, clean: Callable[[str], str]
) -> tuple[Message, str, int]:
    """The message, its hash, and the most tokens that it can be."""
    schema = schema_of(answer)
    instructions = f"{instructions}\n\nReply with one JSON object of this schema, and nothing else:\n{schema}"
    message = Message(instructions, clean(material), schema.encode(), image)
    text = f"{message.instructions}\0{message.material}".encode()
    digest = hashlib.sha256(text + (image.base64.encode() if image else b"")).hexdigest()
    return message, digest, len(text) + len(message.schema) + _FRAMING_TOKENS + _IMAGE_TOKENS * bool(image)


class Gateway:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store = daemon, daemon.store
        self._turn = anyio.Lock()
        """A request holds a worker process, and other work needs those too."""

    @property
    def settings(self) -> ModelSettings:
        """Raises `UserError` unless the user has configured a model."""
        config = self._daemon.config
        config.reload()
        settings = config.get(ModelSettings)
        # A misspelt base_url or cap must not fall back to a default that sends more, or elsewhere.
        if problem := next((each for each in config.problems if "[models]" in each or "cannot be read" in each), ""):
            raise UserError(problem)
        if not (settings.provider and settings.model):
            raise UserError(
                f"No model is configured. Set provider and model under [models] in {config.path}, or let your own"
                " agent do the work through worldmodel's MCP prompts."
            )
        if settings.base_url and not _ADDRESS.fullmatch(settings.base_url):
            raise UserError("[models] base_url must be like http://localhost:11434/v1.")
        return settings

    async def ask(self, task: str, instructions: str, material: str, answer: type[A], image: Image | None = None) -> A:
        """`instructions` are our own words. All else goes in `material`."""
        settings, contacts = self.settings, self._daemon.config.get(PrivacySettings).redact_contacts
        if len(material) > MAX_PROMPT:
            raise UserError(f"That is {len(material):,} characters to send; the limit is {MAX_PROMPT:,}.")
        clean = partial(redact, contacts=contacts)
        message, digest, size = await anyio.to_thread.run_sync(_prepared, instructions, material, answer, image, clean)
        for left in reversed(range(settings.attempts)):
            call = ModelCall(time.time(), task, settings.model, digest, size + settings.max_output_tokens, "sent")
            reply = await self._send(settings, message, call)
            if not reply.failure:
                break
            if not left or reply.retry_after is None or reply.retry_after > LONGEST_WAIT_SECONDS:
                raise UserError(f"The request to {settings.model} failed: {reply.failure}. {reply.detail}")
            await anyio.sleep(reply.retry_after)
        return parse(reply.text, answer)

    async def _send(self, settings: ModelSettings, message: Message, call: ModelCall) -> Reply:
        async with self._turn:
            number = await self._store.write(lambda db: rows.reserve(db, call, settings.daily_tokens))
            if number is None:
                used = await self._store.read(lambda db: rows.spent(db, call.at))
                raise UserError(
                    f"Not sent: it could cost {call.tokens:,} tokens, and {used:,} of the daily cap of"
                    f" {settings.daily_tokens:,} are used. Wait, or raise [models] daily_tokens."
                )
            reply = await in_process(send, settings, message)
            await self._store.write(lambda db: rows.settle(db, number, reply.tokens, reply.failure or "answered"))
            return reply

    async def variant(self) -> str:
        model = self._daemon.config.get(ModelSettings).model
        return await self._store.read(lambda db: rows.variant(db, model))

    async def status(self, limit: int) -> ModelStatus:
        settings = self._daemon.config.get(ModelSettings)
        used = await self._store.read(lambda db: rows.spent(db, time.time()))
        calls = await self._store.read(lambda db: rows.calls(db, limit))
        return ModelStatus(settings.provider, settings.model, used, settings.daily_tokens, await self.variant(), calls)
