import threading
import time

import pytest

from fovsim.viewer.choices import Menu

BARE_ROOM = """
extends: exit_signs
room: {furniture: 1, clutter: 0, fixtures: 0, tables: 0, doors: 0, windows: 0}
distractors: {count: 4}
"""


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    """Four signs in an all but empty room, which a browser without a GPU draws quickly."""
    path = tmp_path_factory.mktemp("viewer") / "bare.yaml"
    path.write_text(BARE_ROOM)
    return str(path)


@pytest.fixture
def open_session(room):
    sessions = []

    def open_one(agent=None, scenario=room, **options):
        menu = Menu.starting_with(scenario, agent, 0, **options)
        sessions.append(menu.open(menu.first, lambda steps, _: steps))
        return sessions[-1]

    yield open_one
    for session in sessions:
        session.env.close()


@pytest.fixture
def serve(room):
    """Runs a viewer in a thread, and gives it with its address."""
    pytest.importorskip("viser")
    from fovsim.viewer.app import Viewer
    from fovsim.viewer.server import listen

    done, threads = threading.Event(), []

    def run(viewer):
        try:
            while not done.is_set():
                viewer.take_turn()
        finally:
            viewer.close()

    def start(agent=None, scenario=room, **options):
        listener = listen("127.0.0.1", 0)
        viewer = Viewer(Menu.starting_with(scenario, agent, None, **options), listener, "127.0.0.1")
        viewer.open()
        threads.append(threading.Thread(target=run, args=(viewer,)))
        threads[-1].start()
        return viewer, viewer.address

    def stop():
        done.set()
        for thread in threads:
            thread.join()

    start.stop = stop
    yield start
    stop()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 200
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.05)
        return outcome

    return wait
