"""Makes the nodes that a process is to run. Each import is on demand, as one node needs few libraries."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fovsim.inputs.plugins import find_plugin
from hw_bridge.ros import topics
from hw_bridge.ros.camera_head import DetectionRecorder
from hw_bridge.ros.node import Node
from hw_bridge.ros.settings import Settings


def make_nodes(
    names: Collection[str], settings: Settings, resources: ExitStack, spin: Callable[[], None]
) -> dict[str, Node]:
    """By name, the head first. `resources` closes it."""
    scenario, head, recognizer, profile, device, renderer, seed, *_ = settings
    nodes: dict[str, Node] = {}
    namer: Any = None
    if "object_recognition" in names or settings.record:  # before the head, which must not wait open
        namer = find_plugin("part", "namer")(scenario, head, recognizer, profile, device, renderer)
    if "camera_head" in names:
        nodes["camera_head"] = _camera_head(settings, namer, resources)
    if "visual_attention" in names:
        from hw_bridge.ros.visual_attention import VisualAttention

        nodes["visual_attention"] = VisualAttention(profile, device, seed, spin)
    if "object_attention" in names:
        from hw_bridge.ros.object_attention import ObjectAttentionNode

        nodes["object_attention"] = ObjectAttentionNode(profile, device)
    if "object_recognition" in names:
        from hw_bridge.ros.object_recognition import ObjectRecognition

        nodes["object_recognition"] = ObjectRecognition(namer, profile)
    if "temporal_reasoning" in names:
        from hw_bridge.ros.temporal_reasoning import TemporalReasoning

        nodes["temporal_reasoning"] = TemporalReasoning(profile)
    return nodes


def _camera_head(settings: Settings, namer: Any, resources: ExitStack) -> Node:
    from hw_bridge.ros.camera_head import CameraHead

    scenario, head, recognizer, profile, device, renderer, seed, record, force, _ = settings
    opening = find_plugin("part", "head")(scenario, head, seed, renderer)
    if not record:
        return CameraHead(resources.enter_context(opening))
    run = {"scenario": Path(scenario).stem, "seed": seed, "profile": profile, "device": device}
    start_recording = find_plugin("part", "recorder")(record, force, head, namer, recognizer, **run)
    recorder = start_recording(resources.enter_context(opening))
    resources.callback(recorder.finish, complete=False)
    node = CameraHead(recorder)
    node.listen(topics.SEARCH_STATUS, DetectionRecorder(recorder).hear)
    return node
