"""An agent of your own. From this folder: fovsim search --agent my_agent:Choosy"""

from fovsim.gaze.codes import Action, CandidateColumn, RecognitionField


class Choosy:
    """Fixates only the candidates that have about the target's colour."""

    env_id = "fovsim/Search-v0"
    env_kwargs = {"attention": "bottom-up"}  # noqa: RUF012

    def reset(self, seed):
        pass

    def act(self, observation):
        if observation["recognition"][RecognitionField.REAIM]:
            return Action.AGAIN
        likeness = observation["candidates"][:, CandidateColumn.LIKENESS]
        if likeness.max() > 0.3:
            return likeness.argmax()
        return Action.TURN if observation["action_mask"][Action.TURN] else Action.STOP
