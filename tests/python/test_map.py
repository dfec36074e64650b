"""Maps from Python. A camera at the origin looks along z at a wall 1 m away."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import leeway
from leeway import Map, Obstacle, PosedRobot

LENS = 40, 40, 23.5, 17.5
HOME = [0, 0, 0, 1, 0, 0, 0]
WALL = np.full((36, 48), 1.02, np.float32)
ON_WALL = [0.02, 0.02, 1.02, 0]
pytestmark = pytest.mark.filterwarnings("error")


def new_map(**options):
    return Map((30, 30, 20), 0.05, pose=[0, 0, 0.75, 1, 0, 0, 0], device="cpu", **options)


def distance(seen, sphere):
    world = leeway.World(device="cpu")
    world.add(seen.obstacle())
    return world.distance(sphere).value


def test_a_world_follows_its_map_with_no_commit():
    seen, world = new_map(unobserved="free"), leeway.World(device="cpu")
    world.add(seen.obstacle("seen"))
    assert world.distance(ON_WALL).value == pytest.approx(0.3)
    seen.add_depth(WALL, LENS, HOME, defer=True)
    assert world.distance(ON_WALL).value == pytest.approx(0.3)
    seen.update_field()
    assert world.distance(ON_WALL).value < 0
    assert 0.2 - 3.5 * 0.05 <= world.distance([0, 0, 0.82, 0]).value <= 0.2
    seen.reset()
    assert world.distance(ON_WALL).value == pytest.approx(0.3)


def test_unobserved_space_is_solid_by_default():
    seen = new_map()
    seen.add_depth(WALL, LENS, HOME)
    assert seen.cells()[15, 15, [8, 15, 18]].tolist() == [Map.FREE, Map.OCCUPIED, Map.UNOBSERVED]
    assert distance(seen, [0, 0, 1.2, 0]) < 0 < distance(seen, [0, 0, 0.7, 0])


@pytest.mark.parametrize(
    ("depth", "lens", "options"),
    [
        (np.full((36, 48), 1020, np.uint16), LENS, {}),
        (np.full((36, 48), 1020), LENS, {}),
        (np.full((36, 48), 5100, np.uint16), LENS, {"depth_scale": 0.0002}),
        (np.asfortranarray(WALL, float), [[40, 0, 23.5], [0, 40, 17.5], [0, 0, 1]], {}),
        (WALL.tolist(), LENS, {}),
    ],
)
def test_every_form_of_an_image_gives_the_same_cells(depth, lens, options):
    plain, other = new_map(), new_map()
    plain.add_depth(WALL, LENS, HOME)
    other.add_depth(depth, lens, HOME, **options)
    assert_array_equal(other.cells(), plain.cells())


def test_a_scan_is_placed_by_its_origin_or_its_pose():
    seen = new_map(unobserved="free")
    seen.add_points([[0.32, 0.02, 1.02], [np.nan] * 3], origin=[0, 0, 0])
    seen.add_points([[0.32, 0.02, 0.02]], pose=[0, 0, 1, 0, 0, 0, 1])
    seen.add_points(np.empty((0, 3)), origin=[0, 0, 0])
    assert np.argwhere(seen.cells() == Map.OCCUPIED).tolist() == [[8, 14, 15], [21, 15, 15]]


def test_a_robot_and_what_it_holds_are_taken_out(slider):
    seen, world = new_map(unobserved="free"), leeway.World(device="cpu")
    world.add(Obstacle("cuboid", dims=[0.1, 0.1, 0.1], pose=[0.3, 0, 0, 1, 0, 0, 0], link="hand"))
    robot = PosedRobot(slider, [-0.2, 0.1], base_pose=[0, 0, 1, 1, 0, 0, 0], world=world)
    on_hand, on_part, beside = [-0.2, 0.1, 0.895], [0.1, 0.1, 0.945], [0.1, 0.1, 0.935]
    seen.add_points([on_hand, on_part, beside], origin=[0, 0, 0], exclude=robot, padding=0.01)
    assert (seen.counts().points_excluded, seen.counts().points_fused) == (2, 1)


def test_clearing_a_region_lets_a_hand_in():
    seen = new_map(unobserved="free")
    seen.add_depth(WALL, LENS, HOME)
    part = Obstacle("sphere", radius=0.1, pose=[0, 0, 1, 1, 0, 0, 0])
    seen.clear(part, padding=0.1, keep_occupied=True)
    assert distance(seen, ON_WALL) < 0
    seen.clear([part], padding=0.1)
    assert distance(seen, ON_WALL) > 0.1
    assert distance(seen, [0.4, 0, 1.02, 0]) < 0


def test_a_map_survives_saving_and_pickling(tmp_path):
    seen = new_map(max_distance=0.2)
    seen.add_depth(WALL, LENS, HOME)
    seen.save(tmp_path / "cell.lwmap")
    for again in Map.load(tmp_path / "cell.lwmap", "cpu"), pickle.loads(pickle.dumps(seen)):
        assert (again.shape, again.pose) == (seen.shape, seen.pose)
        assert_array_equal(again.cells(), seen.cells())
        assert distance(again, [0, 0, 0.7, 0]) == distance(seen, [0, 0, 0.7, 0])


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("size is 24 x 18", {"depth": WALL[::2, ::2]}),
        ("depth has shape", {"depth": WALL.ravel()}),
        ("8-bit", {"depth": WALL.astype(np.uint8)}),
        ("intrinsics", {"intrinsics": [0, 40, 23.5, 17.5]}),
        ("intrinsics", {"intrinsics": [[40, 0, 0], [0, 40, 0], [23.5, 17.5, 1]]}),
        ("pose", {"pose": [0, 0, np.nan, 1, 0, 0, 0]}),
        ("pose", {"pose": [0] * 7}),
        ("max_depth", {"max_depth": 0}),
        ("PosedRobot", {"exclude": 3}),
    ],
)
def test_a_bad_frame_is_refused_by_name_and_changes_nothing(words, change):
    seen = new_map()
    with pytest.raises(leeway.ArgumentError, match=words):
        seen.add_depth(**{"depth": WALL, "intrinsics": LENS, "pose": HOME, **change})
    assert not seen.cells().any() and seen.counts().frames == 0


def test_doubtful_frames_are_warned_of_once():
    seen = new_map()
    with pytest.warns(leeway.InputWarning) as said:
        for _ in range(2):
            seen.add_depth(np.full((72, 96), 1.02), LENS, HOME)
    assert ["another size" in str(one.message) for one in said] == [True, False]
    assert "outside the map's grid" in str(said[1].message)


def test_an_octomap_file_is_a_mesh(data):
    tree = leeway.Mesh.load_octomap(data.parent / "tests/maps/stored/tree.bt")
    world = leeway.World(device="cpu")
    world.add(Obstacle("mesh", mesh=tree))
    assert world.distance([1, -0.1, 0.1, 0]).value == pytest.approx(0.6)  # its block of cells ends at x = 0.4
