"""What the envs that search for posters share."""

from typing import Any

from fovsim.envs.base import HeadEnv
from fovsim.envs.stage import referee_for
from fovsim.gaze.search import Examiner
from fovsim.gaze.sign_examiner import SignExaminer
from fovsim.gaze.verifiers import make_verifier
from fovsim.head import Head


class PosterEnv(HeadEnv):
    """Adds `verifier`: "sift", `module:name`, a class, an object with `verify(image)`, or such a function."""

    def __init__(self, *arguments: Any, verifier: Any = "sift", **options: Any) -> None:
        super().__init__(*arguments, **options)
        with self._closing_on_error():
            self._verify = make_verifier(verifier, self.sample, self.profile, self.device)

    def _examiner(self, head: Head) -> Examiner:
        return SignExaminer(head, self._verify, self.preset)

    def _referee(self) -> Any:
        return referee_for(self.stage)
