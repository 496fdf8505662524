import os
import socket
from functools import partial

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.hooks_cli import wire
from worldmodel.ipc.channel import Channel, peer_credentials


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


@given(st.lists(st.tuples(st.integers(1, 7), st.binary(max_size=40))), st.integers(1, 30))
def test_frames_survive_any_cutting_of_the_stream(frames, size):
    stream, buffer, taken = b"".join(wire.frame(*frame) for frame in frames), bytearray(), []
    for start in range(0, len(stream), size):
        buffer += stream[start : start + size]
        taken += iter(partial(wire.take_frame, buffer), None)
    assert (taken, buffer) == (frames, b"")


@pytest.mark.anyio
async def test_large_frames_from_many_tasks_never_interleave():
    near, far = socket.socketpair()
    with near, far:
        sender, receiver = Channel(near), Channel(far)
        bodies = {bytes([number]) * 1_000_000 for number in range(4)}
        async with anyio.create_task_group() as tasks:
            for body in bodies:
                tasks.start_soon(sender.send, wire.MCP, body)
            assert {(await receiver.receive())[1] for _ in bodies} == bodies
        near.close()
        assert await receiver.receive() is None


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("header", "complaint"), [(b"\x01\x04\xff\xff\xff\xff", "limit"), (b"\x09\x04\0\0\0\0", "protocol")]
)
async def test_a_bad_header_is_refused_before_its_body_arrives(header, complaint):
    near, far = socket.socketpair()
    with near, far, pytest.raises(ValueError, match=complaint):
        near.sendall(header)
        await Channel(far).receive()


def test_the_peer_is_known():
    near, far = socket.socketpair()
    with near, far:
        assert peer_credentials(near) == (os.getpid(), os.getuid())
