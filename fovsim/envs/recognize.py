"""fovsim/Recognize-v0."""

from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from fovsim.envs.base import Observation
from fovsim.envs.candidates import CandidateEnv
from fovsim.envs.observations import OBSERVERS, numbers, picture
from fovsim.envs.recordings import MODEL, model_file, name_of, recorded_run
from fovsim.envs.tasks.object_training import Progress, Training, cached_recognizer
from fovsim.envs.tasks.referees import NamingReferee
from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.naming_codes import BeliefField, NamingAction
from fovsim.gaze.objects.events import Naming
from fovsim.gaze.objects.examiner import Namer, ObjectExaminer
from fovsim.gaze.objects.search import NamingSearch
from fovsim.head import Head
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario
from fovsim.vision.belief import PATIENCE, UNKNOWN
from fovsim.vision.recognition.recognizer import Recognizer


def _belief(env: Any) -> list[float]:
    naming = env.search.open
    if naming is None:
        return [0] * len(BeliefField)
    decided = naming.verdict not in (None, UNKNOWN), naming.verdict == UNKNOWN
    frames, is_tele = naming.attempts / PATIENCE, naming.sighting.camera == "tele"
    return [1, *decided, naming.match.score, naming.match.found, frames, is_tele, naming.can_retry]


def _mask(env: Any, size: tuple[int, int]) -> np.ndarray | None:
    naming = env.search.fixation
    return naming.sighting.mask * np.uint8(255) if naming else None


def _bar_on_a_terminal(steps: range, stage: str) -> Any:
    console = Console(stderr=True)
    return track(steps, stage, console=console) if console.is_terminal else steps


class RecognizeEnv(CandidateEnv):
    """Name the objects in a room, with attention, masks, the recogniser and belief in the loop.

    | Action | Effect | Masked |
    |---|---|---|
    | 0 to 9 | Saccade to candidate k and take a first frame | if that slot is empty |
    | 10 | Keep looking: add a frame to the belief | without an open fixation |
    | 11 | Answer what the belief has decided, or else "unknown" | without an open fixation |
    | 12 | Turn to the next view | after the last view |
    | 13 | Stop | never |

    Slots refill as candidates are visited. A find is an object's first report under its own name, and any
    other name is a false report. An answer is about the object on the line of sight or, failing that, one
    that fills a third of the mask.

    It adds the observations "belief" and "mask". "tele" and "mask" are what the recogniser was last given,
    from either camera. "belief" is eight numbers, which `BeliefField` names: a fixation is open; a class is
    decided; the verdict is unknown; the leading belief; the last frame was familiar; frames / 30; the camera
    is the telephoto; keeping on would start afresh with another camera or mask.

    It takes no `target`, `truth` or `verifier`, but these:

        recognizer: A model file, `module:name`, or an object or class with `predict_proba`. By default one
            is trained on the scenario's rooms, once, and cached.
        training_rooms: How many rooms that takes, 2 to 150: by default 40, or 16 under "paper".
        masks: False gives the recogniser whole pictures, in training too.
        progress: Wraps training's loops, as `rich.progress.track` does.
    """

    observers = {  # noqa: RUF012
        **OBSERVERS,
        "belief": numbers(_belief, len(BeliefField)),
        "mask": picture("mask", 1, _mask),
    }
    default_observations = ("candidates", "belief", "pose", "progress", "action_mask")
    choices = NamingAction.STOP + 1
    task = "objects"
    search_type = NamingSearch
    search: NamingSearch

    def __init__(
        self,
        scenario: ScenarioSource = "objects",
        *,
        recognizer: Any = None,
        training_rooms: int | None = None,
        masks: bool = True,
        progress: Progress = _bar_on_a_terminal,
        attention: Any = None,
        max_steps: int = 1000,
        **options: Any,
    ) -> None:
        for name in ("target", "truth", "verifier"):
            if options.pop(name, None) is not None:
                raise InputError(f"'{name}' is for finding posters, not for naming objects. Leave it out.")
        scenario = load_scenario(scenario)
        run = recorded_run(options.get("head"))
        self._classes, self._masks = (run and run.classes) or scenario.classes, masks
        profile, device = options.get("profile", "robust"), options.get("device", "cpu")
        training = Training(scenario, profile, options.get("renderer", "raster"), training_rooms, masks)
        namer = None if recognizer is None else Namer(recognizer, self._classes, device, masks)
        attention = ObjectAttention(profile, device) if attention is None else attention
        super().__init__(scenario, attention=attention, max_steps=max_steps, **options)
        with self._closing_on_error():  # last, so that every bad argument is refused before the wait
            self.namer = namer or Namer(cached_recognizer(training, device, progress), (), device, masks)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        outcome = super().step(action)
        if outcome[2] or outcome[3]:
            self.search.end_fixation()
        return outcome

    def action_masks(self) -> np.ndarray:
        mask = super().action_masks()
        mask[[NamingAction.KEEP_LOOKING, NamingAction.ANSWER]] = self.search.open is not None
        return mask

    def camera_image(self, name: str) -> np.ndarray | None:
        if name == "tele" and isinstance(naming := self.search.fixation, Naming):
            return naming.sighting.frame.image
        return super().camera_image(name)

    def _examiner(self, head: Head) -> ObjectExaminer:
        return ObjectExaminer(head, self.namer, self.profile, self.device)

    def _parts_to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        settings = {"classes": self._classes, "masks": self._masks, "recognizer": MODEL}
        if type(self.namer.model) is Recognizer:
            return settings, {MODEL: model_file(self.namer.model)}
        return {**settings, "recognizer": name_of(self.options["recognizer"])}, {}

    def _referee(self) -> NamingReferee | None:
        return NamingReferee(self.stage.truth, self._classes) if self.stage.truth else None

    def _act(self, choice: int, action: Any) -> None:
        if choice == NamingAction.TURN:
            self.search.turn()
        elif choice == NamingAction.KEEP_LOOKING:
            self.search.keep_looking()
        elif choice == NamingAction.ANSWER:
            naming = self.search.answer()
            if self.referee:
                self.referee.hear(naming.sighting)
        else:
            self.search.visit(self.search.candidates[choice])
