"""The page, in headless Chromium."""

import base64
import io

import numpy as np
from PIL import Image

from fovsim.head import Pose
from fovsim.vision import SiftVerifier


def on_canvas(point, camera, box):
    """Where a world point appears, by the pinhole model of the page's camera."""
    forward = camera.look_at - camera.position
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    offset = point - camera.position
    scale = box["height"] / 2 / np.tan(camera.fov / 2) / (offset @ forward)
    x, y = offset @ right * scale, offset @ np.cross(forward, right) * scale
    return box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y


def click(page, selector):
    """Playwright's own click waits for frames, each of which is costly without a GPU."""
    page.locator(selector).first.dispatch_event("click")


def telephoto(page):
    source = page.locator("#tele .frame img").get_attribute("src")
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))))
    return picture[:, round(0.34 * picture.shape[1]) :]  # without the sample beside it


def test_a_clicked_poster_arrives_in_the_telephoto_and_the_controls_work(serve, page, wait_until):
    viewer, address = serve("kalman")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    page.wait_for_selector("#wide .candidate")
    truth, sample = viewer.session.env.truth, viewer.session.env.task.sample
    ahead = max(map(truth.centre, truth.bodies("target")), key=lambda centre: centre[0])

    canvas = page.locator("canvas").first
    (client,) = wait_until(viewer._server.get_clients).values()
    wait_until(lambda: abs(client.camera.image_width - canvas.bounding_box()["width"]) < 2)
    page.evaluate("document.querySelectorAll('.mantine-Notification-root').forEach(n => n.hidden = true)")
    page.mouse.click(*on_canvas(ahead, client.camera, canvas.bounding_box()))
    page.wait_for_selector("#tele img[alt='Fixation 1']", state="attached")
    assert SiftVerifier(sample).verify(telephoto(page)).inliers > 20
    assert page.locator("#verdict").text_content() == "reported: exit"

    other = min(map(truth.centre, truth.bodies("distractor")), key=lambda centre: -centre[0])
    camera, box = viewer.session.search.head.rig.camera("left"), page.locator("#wide svg").bounding_box()
    x, y = (camera.project(other, Pose()) + 0.5) / camera.size
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])
    page.wait_for_selector("#verdict:text('rejected')", state="attached")
    frame = viewer.session.fixation.frame
    assert np.abs(frame.camera.project(other, frame.pose) / frame.camera.size - 0.5).max() < 0.25
    assert not SiftVerifier(sample).verify(telephoto(page)).found

    touch, fixations = page.context.new_cdp_session(page), viewer.session.search.fixations
    for kind, down in (("touchStart", [90]), ("touchMove", [50]), ("touchEnd", [])):  # a scroll
        points = [{"x": box["x"] + 90, "y": box["y"] + y} for y in down]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert not page.locator("#stopped").is_visible()
    assert (sum("/look?" in url for url in requests), viewer.session.search.fixations) == (1, fixations)

    page.locator("input[inputmode=decimal]:visible, input[inputmode=numeric]:visible").first.fill("1")
    page.wait_for_selector("#counts:has-text('0 fixations')")
    assert viewer.session.env.room_seed == 1
    best = viewer.session.search.candidates[0]
    click(page, "#mind button")
    page.wait_for_selector("#counts:has-text('1 fixation')")
    assert viewer.session.fixation.candidate is best
    assert page.locator("#mind polyline").count() == 10  # the weights

    click(page, "button:has-text('Step')")
    wait_until(lambda: viewer.session.env.steps == 2)
    assert page.request.get(page.url).ok  # as a reload does
    assert not errors
    assert all(url.startswith((address.rpartition("/")[0], "blob:", "data:")) for url in requests)

    serve.stop()
    assert "has stopped" in page.wait_for_selector("#stopped").text_content()
