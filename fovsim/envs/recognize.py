"""fovsim/Recognize-v0."""

from typing import Any

import numpy as np

from fovsim.envs.base import Observation
from fovsim.envs.candidates import CandidateEnv
from fovsim.envs.tasks.referees import NamingReferee
from fovsim.gaze.naming_codes import NamingAction
from fovsim.gaze.objects.events import Naming
from fovsim.gaze.objects.search import NamingSearch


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

    It takes no `verifier`, but these:

        target: Meshes or photographs of the only objects to report, in the same forms as for signs. A
            generated room gains each mesh.
        recognizer: A model file, `module:name`, or an object or class with `predict_proba`. By default one
            is trained on the scenario's rooms or on `target`, once, and cached. A real head or a picture
            needs this or `target`.
        training_rooms: How many rooms that takes, 2 to 150: by default 28, or 16 under "paper".
        masks: False gives the recogniser whole pictures, in training too.
        progress: Wraps training's loops, as `rich.progress.track` does.
    """

    default_observations = ("candidates", "belief", "pose", "progress", "action_mask")
    choices = NamingAction.STOP + 1
    default_task = "objects"
    search_type = NamingSearch
    search: NamingSearch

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

    def _act(self, choice: int, action: Any) -> None:
        if choice == NamingAction.TURN:
            self.search.turn()
        elif choice == NamingAction.KEEP_LOOKING:
            self.search.keep_looking()
        elif choice == NamingAction.ANSWER:
            naming = self.search.answer()
            if isinstance(self.referee, NamingReferee):
                self.referee.hear(naming.sighting)
        else:
            self.search.visit(self.search.candidates[choice])
