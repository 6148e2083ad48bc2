"""A command's progress, on stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from rich.console import Console
from rich.progress import track

from fovsim.gaze.events import Fixation, Listener, Ranking


def progress_bar(steps: range, stage: str) -> Iterable[int]:
    console = Console(stderr=True, highlight=False)
    if not console.is_terminal:  # a log gets the bar only once it is full
        console.print(f"{stage.strip()}...")
    return track(steps, stage, console=console)


@contextmanager
def search_progress() -> Iterator[Listener]:
    """A live line on a terminal, and a line for each view and find anywhere.

    What a user's own parts print goes to stderr too, which leaves stdout to the result.
    """
    console = Console(stderr=True, highlight=False, markup=False)
    fixations, view = 0, None

    def listen(event: Ranking | Fixation) -> None:
        nonlocal fixations, view
        if isinstance(event, Fixation):
            fixations += 1
            status.update(f"Searching: {fixations} fixations")
            if event.detection:
                what = event.detection.label or "reported"
                console.print(f"  {what} at fixation {fixations}")
        elif event.view.index != view:
            view, count = event.view.index, len(event.candidates)
            console.print(f"View {view + 1}: {count} candidate{'s' * (count != 1)}")

    with (
        redirect_stdout(sys.stderr),
        console.status("Getting ready (a first run compiles its kernels)") as status,
    ):
        yield listen
