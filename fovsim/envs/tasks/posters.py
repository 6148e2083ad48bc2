"""What the envs that search for posters share."""

from pathlib import Path
from typing import Any

from fovsim.envs.base import HeadEnv
from fovsim.envs.head_source import referee_for
from fovsim.envs.recordings import SAMPLE, name_of, sample_file
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.verifiers import Verifier, make_verifier
from fovsim.gaze.search import Examiner
from fovsim.head import Head
from fovsim.inputs.errors import InputError


class PosterEnv(HeadEnv):
    """Adds `verifier`: "sift", `module:name`, a class, an object with `verify(image)`, or such a function."""

    def __init__(self, *arguments: Any, verifier: Any = "sift", **options: Any) -> None:
        super().__init__(*arguments, **options)
        with self._closing_on_error():
            self._verify = self._make_verifier(verifier)
        self._verifier_name = name_of(verifier)

    def _make_verifier(self, choice: Any) -> Verifier:
        try:
            return make_verifier(choice, self.sample_pixels, self.profile, self.device)
        except InputError as error:
            if choice == "sift" and isinstance(self.sample, str | Path):  # it was given only the pixels
                raise InputError(f"{self.sample}: {error}") from None
            raise

    def _parts_to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        files = {} if self.sample_pixels is None else {SAMPLE: sample_file(self.sample_pixels)}
        return {"verifier": self._verifier_name}, files

    def _examiner(self, head: Head) -> Examiner:
        return SignExaminer(head, self._verify, self.preset)

    def _referee(self) -> Any:
        return referee_for(self.stage)
