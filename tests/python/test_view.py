"""The view, in a real browser. It needs viser, Playwright and Chromium."""

import dataclasses
import shutil
import signal
import subprocess
import sys
import urllib.request

import numpy as np
import pytest

import leeway
from leeway import _view_shapes

pytest.importorskip("viser")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

MARKUP = '<img src=x onerror="document.title=1">/&amp; *a*'


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium")
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        # The page must work with nothing but its own server.
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1100, "height": 720})
    page.set_default_timeout(60_000)
    yield page
    page.close()


def press(page, slider, key):
    page.get_by_role("slider").nth(slider).press(key)


def test_sliders_drive_the_robot_into_a_collision_and_names_stay_text(page, slider):
    wall = {"cuboid": {MARKUP: {"dims": [1, 2, 1], "pose": [5.45, 0, 0, 1, 0, 0, 0]}}}
    world = leeway.World([wall, {"sphere": {"far": {"radius": 1, "position": [5, 3, 0]}}}], "cpu")
    with leeway.view(world, slider, [[0, 0], [4, 0], [4.82, 0]], port=0) as view:
        page.goto(view.url)
        report = page.locator("#leeway-report")
        expect(report).to_contain_text("Free by 4850.0 mm")
        expect(report).to_contain_text("The whole path is proved free.")
        expect(page.locator(".uplot")).to_be_visible()

        environment, step, x = range(3)
        press(page, step, "End")
        expect(report).to_contain_text("Free by 30.0 mm")
        expect(report.locator("td")).to_have_text(["hand", MARKUP, "30.0 mm"])
        press(page, x, "End")  # the limit is 5, which is 0.05 inside the wall
        expect(report).to_contain_text("Collision: -150.0 mm")
        assert report.locator("img").count() == 0
        press(page, environment, "End")
        expect(report).to_contain_text("Free by 1900.0 mm")

        world.add(leeway.Obstacle("sphere", name="post", radius=0.2, pose=[2, 0, 0, 1, 0, 0, 0]), env=1)
        view.refresh()
        expect(report).to_contain_text("1 of the path's 2 moves are blocked, first from step 0.")


def test_the_command_shows_real_links_and_stops_at_ctrl_c(page, data, ctrl_c):
    robot = [data / "solid_arm/solid_arm.urdf", data / "arm.srdf"]
    files = [data / "shelf.json", data / "arm_configs.csv", "--robot", robot[0], "--srdf", robot[1]]
    first = np.loadtxt(files[1], delimiter=",", skiprows=1)[0]
    clearance = leeway.Robot(*robot, device="cpu").distance(leeway.World(files[0], "cpu"), first).value
    with subprocess.Popen([sys.executable, "-m", "leeway", "view", *files], stdout=subprocess.PIPE, text=True) as child:
        try:
            url = next(line.split()[1] for line in child.stdout if line.startswith("Open "))
            assert url.startswith("http://127.0.0.1:")
            page.goto(url)
            expect(page.locator("#leeway-report")).to_contain_text(f"Free by {1000 * clearance:.1f} mm")
        finally:
            child.send_signal(signal.SIGINT)
        assert child.wait(30) == 0


def test_the_command_reports_bad_input_as_the_others_do(data):
    done = subprocess.run(
        [sys.executable, "-m", "leeway", "view", data / "shelf.json", "--env", "3"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "shelf.json: --env is 3" in done.stderr


def shapes_of_every_kind():
    corners = np.array([[0, 0, 0], [0.3, 0, 0], [0, 0.2, 0], [0, 0, 0.1]])
    mesh = leeway.Mesh.convex_hull(corners)
    axis = (np.arange(24) - 11.5) * 0.02
    ball = np.linalg.norm(np.stack(np.meshgrid(axis, axis, axis[:20] + 0.04, indexing="ij")), axis=0) - 0.15
    fields = {
        "cuboid": {"dims": (0.1, 0.2, 0.3)},
        "sphere": {"radius": 0.1},
        "capsule": {"radius": 0.05, "base": (0, 0.1, 0), "tip": (0.2, 0, 0.1)},
        "cylinder": {"radius": 0.1, "height": 0.3},
        "plane": {},
        "ellipsoid": {"radii": (0.1, 0.2, 0.3)},
        "mesh": {"mesh": mesh, "scale": (1, -2, 1)},
        "convex_hull": {"mesh": mesh, "scale": (2, 1, 1)},
        "voxels": {"voxels": leeway.Voxels(ball.astype(np.float32), 0.02, device="cpu")},
        "cloud": {"cloud": leeway.Cloud(corners)},
    }
    assert fields.keys() == set(leeway._obstacle.KINDS)
    return [leeway.Obstacle(kind, name=kind, pose=(1, 2, 3, 0.5, 0.1, -0.7, 0.5), **fields[kind]) for kind in fields]


@pytest.mark.parametrize("shape", shapes_of_every_kind(), ids=lambda shape: shape.kind)
def test_what_is_drawn_lies_on_the_obstacle(shape):
    world = leeway.World(device="cpu")
    shape = world.get(world.add(shape))
    sensed = _view_shapes.points_of(shape)
    points = _view_shapes.posed(sensed[0], shape.pose) if sensed else _view_shapes.triangles_of([shape]).vertices
    assert len(points) >= 4
    distances = world.distance(np.pad(points, ((0, 0), (0, 1)))).value
    assert np.abs(distances).max() < (0.011 if shape.kind == "voxels" else 0.001)


def test_every_kind_and_what_is_held_can_be_shown(slider):
    world = leeway.World(device="cpu")
    for shape in shapes_of_every_kind():
        world.add(shape)
    world.add(dataclasses.replace(world.get("cuboid"), name="crate", link="hand"))
    held = leeway.Attachments(np.array([[[0, 0, 0.3, 0.1]]], np.float32), np.array([[2]], np.int32))
    with leeway.view(world, slider, [np.nan, 0], spheres=[[0, 0, 0, 0.1]], attachments=held, port=0) as view:
        assert [name for name, *_ in view._stage._carried] == ["hand", "crate"]
        assert "Bad input" in view._report.content
        with urllib.request.urlopen(view.url) as answer:
            assert answer.status == 200


def test_misuse_is_refused_before_a_server_starts(ball, slider):
    with pytest.raises(leeway.ArgumentError, match=r"path has shape \[3\]"):
        leeway.view(ball, slider, [0, 0, 0])
    with pytest.raises(leeway.ArgumentError, match="robot"):
        leeway.view(ball, path=[0, 0])
    with pytest.raises(leeway.ArgumentError, match="port"):
        leeway.view(ball, port=70000)
