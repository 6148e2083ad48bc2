"""Writes an MCAP file as rosbag2 does: the profile "ros2", CDR messages and their definitions."""

from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import yaml

from fovsim.inputs.errors import needs_extra
from hw_bridge.messages import Fields, Topic
from hw_bridge.recording import cdr
from hw_bridge.recording.contents import MAX_RECORD_BYTES

with needs_extra("bags", "Recording"):
    from mcap.writer import CompressionType, Writer

_MEDIA_TYPES = {".json": "application/json", ".png": "image/png"}
_UNSET = {"sec": 0, "nsec": 0}
# In numbers, which every release of rosbag2 reads: keep the last, reliable, transient local, automatic.
_LATCHED = yaml.safe_dump(
    [
        {"history": 1, "depth": 1, "reliability": 1, "durability": 1, "liveliness": 1}
        | {name: dict(_UNSET) for name in ("deadline", "lifespan", "liveliness_lease_duration")}
        | {"avoid_ros_namespace_conventions": False}
    ]
)


class BagWriter:
    """Only `flush` ends a chunk. Chunks are not compressed: sensor noise leaves little to gain."""

    def __init__(self, path: Path, nanoseconds: int, attachments: Mapping[str, bytes]) -> None:
        self._file = path.open("xb")
        self._writer = Writer(self._file, MAX_RECORD_BYTES, CompressionType.NONE)
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._writer.start("ros2", f"fovsim {version('fovsim')}")
        for name, data in attachments.items():
            media_type = _MEDIA_TYPES.get(Path(name).suffix, "application/octet-stream")
            self._writer.add_attachment(nanoseconds, nanoseconds, name, media_type, data)

    def write(self, topic: Topic, fields: Fields, nanoseconds: int) -> None:
        if topic not in self._channels:
            self._register(topic)
        data = cdr.serialise(fields, topic.type)
        self._writer.add_message(self._channels[topic], nanoseconds, data, nanoseconds, self._counts[topic])  # type: ignore[arg-type]
        self._counts[topic] += 1

    def flush(self) -> None:
        """Hands all that was written to the operating system, so that it outlives this process."""
        self._writer.flush()

    def close(self, with_index: bool = True) -> None:
        with self._file:
            if with_index:
                self._writer.finish()

    def _register(self, topic: Topic) -> None:
        if topic.type not in self._schemas:
            text = cdr.definition(topic.type)
            self._schemas[topic.type] = self._writer.register_schema(topic.type, "ros2msg", text)
        metadata = {
            "offered_qos_profiles": _LATCHED if topic.latched else "",
            "topic_type_hash": cdr.type_hash(topic.type),
        }
        schema = self._schemas[topic.type]
        self._channels[topic] = self._writer.register_channel(topic.name, "cdr", schema, metadata)
