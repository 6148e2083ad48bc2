"""Makes the nodes that `fovsim ros` is to run, and hands them a ready head, recogniser and recorder."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from pathlib import Path

from fovsim.envs.head_source import open_source
from fovsim.envs.recordings import EpisodeFiles
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.objects import ObjectTask
from fovsim.vision.core.arrays import check_options
from hw_bridge.ros import topics
from hw_bridge.ros.camera_head import CameraHead, DetectionRecorder
from hw_bridge.ros.node import Node
from hw_bridge.ros.object_attention import ObjectAttentionNode
from hw_bridge.ros.object_recognition import ObjectRecognition
from hw_bridge.ros.temporal_reasoning import TemporalReasoning
from hw_bridge.ros.visual_attention import VisualAttention


def make_nodes(
    names: Collection[str],
    settings: EnvSettings,
    seed: int,
    overwrite: bool,
    resources: ExitStack,
    spin: Callable[[], None],
) -> dict[str, Node]:
    """By name, the head first. `resources` closes it."""
    check_options(settings.profile, settings.device)
    profile, device = settings.profile, settings.device
    needs_model = "object_recognition" in names or bool(settings.record)
    task = ObjectTask(settings, needs_model)
    files = EpisodeFiles(settings.record, overwrite, settings.head) if settings.record else None
    if needs_model:  # before the head, which must not wait open
        task.prepare()

    def camera_head() -> Node:
        source = open_source(task.scenario, settings.head, settings.renderer)
        head = resources.enter_context(closing(source)).reset(seed)
        if files is None:
            return CameraHead(head)
        recorder = files.record(head, *task.recording(scenario=Path(str(settings.scenario)).stem, seed=seed))
        resources.callback(recorder.finish, complete=False)
        node = CameraHead(recorder)
        node.listen(topics.SEARCH_STATUS, DetectionRecorder(recorder).hear)
        return node

    makers = {
        "camera_head": camera_head,
        "visual_attention": lambda: VisualAttention(profile, device, seed, spin),
        "object_attention": lambda: ObjectAttentionNode(profile, device),
        "object_recognition": lambda: ObjectRecognition(task.namer, profile),
        "temporal_reasoning": lambda: TemporalReasoning(profile),
    }
    return {name: make() for name, make in makers.items() if name in names}
