"""Adds what visual attention has named to the head's recording."""

from typing import Any

from hw_bridge.ros.records import SearchStatus


class Minutes:
    """A recording holds one search: it is finished when that one is done."""

    def __init__(self, recorder: Any) -> None:
        self._recorder, self._noted = recorder, 0
        self._has_begun = False

    def hear(self, _: int, status: SearchStatus) -> None:
        self._has_begun |= not status.done  # an earlier search's last status is latched
        if self._has_begun:
            for named in status.detections[self._noted :]:
                self._recorder.add_detection(named)
            self._noted = len(status.detections)
            if status.done:
                self._recorder.finish()
