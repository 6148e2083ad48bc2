"""Reads a recording from its start, a chunk at a time. It needs no index, which a crash leaves unwritten."""

import io
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from fovsim.inputs.errors import InputError, needs_extra
from fovsim.inputs.settings import validate
from hw_bridge import messages
from hw_bridge.recording import cdr
from hw_bridge.recording.contents import CALLS, MANIFEST, MAX_RECORD_BYTES, VERSION, Call, Manifest, Shot

with needs_extra("bags", "Replaying"):
    from mcap.data_stream import ReadDataStream
    from mcap.opcode import Opcode
    from mcap.records import Channel, Chunk
    from mcap.stream_reader import get_chunk_data_stream

PREFIX = struct.Struct("<BQ")  # of every record: its opcode and length
_CHUNK = struct.Struct("<16xQII")  # two times, then the unpacked size, its CRC and the compression's length
_MESSAGE = struct.Struct("<HI16x")  # channel and sequence, then two times


class Message(NamedTuple):
    channel_id: int
    sequence: int
    data: memoryview


def unpack_chunk(content: bytes) -> list[Channel | Message]:
    size, crc, is_compressed = _CHUNK.unpack_from(content)
    data = memoryview(content)[_CHUNK.size + 8 :]
    if is_compressed and size <= MAX_RECORD_BYTES:  # by another tool
        stream, length = get_chunk_data_stream(Chunk.read(ReadDataStream(io.BytesIO(content))))
        data = memoryview(stream.read(length))
    if len(data) != size or (crc and crc != zlib.crc32(data)):
        raise ValueError("checksum")
    records: list[Channel | Message] = []
    while data:
        opcode, length = PREFIX.unpack_from(data)
        body, data = data[PREFIX.size : PREFIX.size + length], data[PREFIX.size + length :]
        if opcode == Opcode.MESSAGE:
            channel, sequence = _MESSAGE.unpack_from(body)
            records.append(Message(channel, sequence, body[_MESSAGE.size :]))
        elif opcode == Opcode.CHANNEL:
            records.append(Channel.read(ReadDataStream(io.BytesIO(body))))
    return records


with needs_extra("bags", "Replaying"):
    from mcap.data_stream import ReadDataStream
    from mcap.opcode import Opcode
    from mcap.records import Attachment, Channel
    from mcap.writer import MCAP0_MAGIC

_CAMERAS = {topic.name: name for name, topic in messages.IMAGES.items()}
_CALL_LIST = TypeAdapter(list[Call])


class Span(NamedTuple):
    """Where a record's content lies in the file."""

    start: int
    length: int


Place = tuple[Span, int]
"""A chunk, and a record's number in it."""
Entry = tuple[Call, tuple[Place, ...]]
"""A call, and where the image of each of its shots is."""


class DamageError(InputError):
    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(f"{path}: damaged near byte {offset}. Copy it again from where it was recorded.")


class BagReader:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give a recording that --record wrote.")
        self.path, self._size = path, path.stat().st_size
        if not self._size:
            raise InputError(f"{path}: the file is empty. Record the run again.")
        if not MCAP0_MAGIC.startswith(self._read(Span(0, len(MCAP0_MAGIC)))):
            raise InputError(f"{path}: not an MCAP file. Give a recording that --record wrote.")
        self._was_closed = self._read(Span(max(self._size - 8, 1), 8)) == MCAP0_MAGIC
        self._cached: tuple[Span | None, list[Channel | Message]] = None, []
        self.manifest = self._read_manifest()

    def attachment(self, name: str) -> bytes | None:
        """One of the files that come before the messages."""
        for opcode, span in self._records():
            if opcode in (Opcode.CHUNK, Opcode.MESSAGE):
                return None
            if opcode == Opcode.ATTACHMENT:
                content = self._read(span)
                with self._decoding(span):
                    if zlib.crc32(memoryview(content)[:-4]) != int.from_bytes(content[-4:], "little"):
                        raise ValueError("checksum")
                    attachment = Attachment.read(ReadDataStream(io.BytesIO(content)))
                if attachment.name == name:
                    return attachment.data
        if self._was_closed:
            return None
        raise InputError(f"{self.path}: cut short before its first frame. There is nothing to replay.")

    def entries(self) -> Iterator[Entry]:
        """The calls in order. A file that was never closed ends with its last sound chunk."""
        last = None
        try:
            for last in self._entries():
                yield last
        except DamageError:
            if self._was_closed:
                raise
        if self._was_closed and not (last and last[0].name == "end"):
            raise DamageError(self.path, self._size)

    def image(self, shot: Shot, place: Place) -> np.ndarray:
        message = self._chunk(place[0])[place[1]]
        with self._decoding(place[0]):
            assert isinstance(message, Message)
            pixels = messages.read_image(cdr.deserialise(message.data, messages.IMAGES[shot.name].type))
            if pixels.shape != (shot.camera.height, shot.camera.width, 3):
                raise ValueError("another size")
        return pixels

    def _read_manifest(self) -> Manifest:
        text = self.attachment(MANIFEST)
        if text is None:
            raise InputError(
                f"{self.path}: not recorded by fovsim, so it lacks the rig and the head's calls. "
                "Give a recording that --record wrote."
            )
        with self._decoding(Span(0, 0)):
            values = json.loads(text)
            is_newer = values["version"] > VERSION
        if is_newer:
            raise InputError(
                f"{self.path}: recording format {values['version']}, but this fovsim reads {VERSION}. "
                "Upgrade fovsim."
            )
        return validate(Manifest, values, self.path)

    def _entries(self) -> Iterator[Entry]:
        topics: dict[int, str] = {}
        images: dict[str, Place] = {}
        count = 0
        for span in (span for opcode, span in self._records() if opcode == Opcode.CHUNK):
            for number, record in enumerate(self._chunk(span)):
                if isinstance(record, Channel):
                    topics[record.id] = record.topic
                elif camera := _CAMERAS.get(topics.get(record.channel_id, "")):
                    images[camera] = span, number
                elif topics.get(record.channel_id) == CALLS.name:
                    with self._decoding(span):
                        if record.sequence != count:
                            raise ValueError("a chunk is missing")
                        calls = _CALL_LIST.validate_json(cdr.deserialise(record.data, CALLS.type).data)
                        entries = [(call, tuple(images.pop(s.name) for s in call.shots)) for call in calls]
                    count += 1
                    yield from entries

    def _records(self) -> Iterator[tuple[int, Span]]:
        offset = len(MCAP0_MAGIC)
        while offset + PREFIX.size <= self._size:
            opcode, length = PREFIX.unpack(self._read(Span(offset, PREFIX.size)).ljust(PREFIX.size, b"\0"))
            span = Span(offset + PREFIX.size, length)
            if opcode == Opcode.DATA_END:
                return
            if not opcode or length > MAX_RECORD_BYTES or sum(span) > self._size:  # a power cut leaves zeros
                if self._was_closed:
                    raise DamageError(self.path, offset)
                return
            yield opcode, span
            offset = sum(span)

    def _chunk(self, span: Span) -> list[Channel | Message]:
        if self._cached[0] != span:
            content = self._read(span)
            with self._decoding(span):
                self._cached = span, unpack_chunk(content)
        return self._cached[1]

    def _read(self, span: Span) -> bytes:
        """Opening the file each time costs microseconds, and leaves nothing to close."""
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(span.start)
                return file.read(span.length)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read ({error.strerror}).") from None

    @contextmanager
    def _decoding(self, span: Span) -> Iterator[None]:
        try:
            yield
        except Exception:  # mcap, zstandard, rosbags and pydantic each have errors of their own
            raise DamageError(self.path, span.start) from None
