"""fovsim/Search-v0."""

from typing import Any

import numpy as np

from fovsim.envs.candidates import CandidateEnv
from fovsim.gaze.codes import Action


class SearchEnv(CandidateEnv):
    """Search a room for posters, with attention, stereo, aiming and verification in the loop.

    | Action | Effect | Masked |
    |---|---|---|
    | 0 to 9 | Saccade to candidate k and fixate it | if that slot is empty |
    | 10 | Fixate again, re-aiming if the verifier saw part of a sign | before a view's first fixation |
    | 11 | Turn to the next view | after the last view |
    | 12 | Stop | never |

    A fixation that verifies a new sign reports it. A masked action does nothing, and is penalised.
    The default observation is "candidates", "recognition", "pose", "progress" and "action_mask". The wide
    pictures show the current view, and "tele" its latest fixation.

    `verifier` is "sift", `module:name`, a class, an object with `verify(image)`, or such a function.
    """

    default_observations = ("candidates", "recognition", "pose", "progress", "action_mask")
    choices = Action.STOP + 1

    def action_masks(self) -> np.ndarray:
        mask = super().action_masks()
        mask[Action.AGAIN] = self.search.fixation is not None
        return mask

    def _act(self, choice: int, action: Any) -> None:
        if choice == Action.TURN:
            self.search.turn()
        elif choice == Action.AGAIN:
            self.search.look_again()
        else:
            self.search.visit(self.search.candidates[choice])
