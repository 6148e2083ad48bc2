"""What an installed command may ask for, through the entry points `fovsim.parts`, without ground truth.

Each imports what it needs when called, since a process may want only one.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fovsim.head import Head

if TYPE_CHECKING:
    from fovsim.gaze.objects.examiner import Namer


@contextmanager
def opened_head(scenario: str, head: str | None, seed: int, renderer: str) -> Iterator[Head]:
    """The head that an env would have after `reset(seed=seed)`."""
    from fovsim.envs.head_source import open_stage

    with closing(open_stage(scenario, head, None, renderer, None)) as stage:
        yield stage.reset(seed)


def namer_for(
    scenario: str, head: str | None, recognizer: str | None, profile: str, device: str, renderer: str
) -> "Namer":
    """Without a `recognizer`, as in Recognize-v0: a recorded head's own, or one trained on the scenario."""
    from fovsim.envs.recordings import recorded_run, with_recorded_options
    from fovsim.gaze.objects.examiner import Namer
    from fovsim.sim.scenario.loading import load_scenario

    room, run = load_scenario(scenario), recorded_run(head)
    options = with_recorded_options("objects", {"head": head, "recognizer": recognizer, "device": device})
    if (choice := options["recognizer"]) is None:
        from fovsim.cli.progress import progress_bar
        from fovsim.envs.tasks.object_training import Training, cached_recognizer

        choice = cached_recognizer(Training(room, profile, renderer), device, progress_bar)
    return Namer(choice, (run and run.classes) or room.classes, device, options.get("masks", True))


def recorded_settings(head: str) -> tuple[str | None, int | None]:
    """The profile and the seed of the run that a recording holds."""
    from fovsim.envs.recordings import recorded_run

    run = recorded_run(head)
    return (run.profile, run.seed) if run else (None, None)


def naming_recorder(
    path: Path, overwrite: bool, source: str | None, namer: "Namer", recognizer: str | None, **settings: Any
) -> Callable[[Head], Any]:
    """What wraps a head to record a run that Recognize-v0 can replay. `settings` are fields of `Run`.

    A bad path is refused at once, before any head is opened.
    """
    from fovsim.envs.recordings import MODEL, EpisodeFiles, Run, model_file
    from fovsim.vision.belief import BACKGROUND
    from fovsim.vision.recognition.recognizer import Recognizer

    bags = EpisodeFiles(path, overwrite, source)
    files = {MODEL: model_file(namer.model)} if type(namer.model) is Recognizer else {}
    classes = tuple(name for name in namer.classes if name != BACKGROUND)
    run = Run(task="objects", classes=classes, recognizer=MODEL if files else recognizer, **settings)
    return lambda head: bags.record(head, run, files)
