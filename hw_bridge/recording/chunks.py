"""Takes a chunk apart without copying its images, which mcap's own `breakup_chunk` does twice."""

import io
import struct
import zlib
from typing import NamedTuple

from fovsim.inputs.extras import needs_extra
from hw_bridge.recording.contents import MAX_RECORD_BYTES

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
