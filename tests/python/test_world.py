import copy
import dataclasses
import gc
import pickle
import shutil
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import leeway
from leeway import Obstacle


def at(x, y, z):
    return [x, y, z, 1, 0, 0, 0]


def distance(world, x, y, z, env=0):
    return pytest.approx(float(world.distance([x, y, z, 0], batch_env_idx=[env]).value), abs=1e-5)


def heights_above_zero(shape, voxel_size):
    """The signed distance of the plane z = 0."""
    return np.broadcast_to((np.arange(shape[2]) - (shape[2] - 1) / 2) * voxel_size, shape).astype(np.float32, "C")


def test_a_query_sees_every_edit_made_before_it(ball):
    slot = ball.add(Obstacle("cuboid", name="box", dims=[2, 2, 2], pose=at(0, 0, 7)))
    assert (slot, ball.find("box")) == (1, 1)
    assert distance(ball, 0, 0, 5) == 1
    ball.move("box", at(0, 0, 8))
    assert distance(ball, 0, 0, 5) == 2
    ball.set(slot, dataclasses.replace(ball.get(slot), dims=[2, 2, 1]))
    assert distance(ball, 0, 0, 5) == 2.5
    ball.enable("box", False)
    assert distance(ball, 0, 0, 5) == 4
    ball.remove("ball")
    assert distance(ball, 0, 0, 5) == np.inf
    assert ball.obstacles() == {1: Obstacle("cuboid", name="box", dims=(2, 2, 1), pose=(*at(0, 0, 8),), enable=False)}


def test_environments_are_posed_together(ball):
    assert (ball.duplicate_env(0), ball.add_env(), ball.env_count) == (1, 2, 3)
    ball.set_poses([[at(0, 0, 1)], [at(0, 0, 2)]], envs=[1, 0])
    assert [distance(ball, 0, 0, 5, env) for env in range(3)] == [2, 3, np.inf]
    ball.clear_env(0)
    ball.read({"plane": {"floor": {}}}, first_env=3)
    assert [distance(ball, 0, 0, 5, env) for env in range(4)] == [np.inf, 3, np.inf, 5]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda world: world.add(Obstacle("cuboid", dims=[1, -0.4, 1])), r"dims\[1\] is -0.4"),
        (lambda world: world.add(Obstacle("cuboid", dims=[1, 1])), r"dims has shape \[2\]; it must be \[3\]"),
        (lambda world: world.add(Obstacle("cuboid", dims=[1, 1, 1], radius=1)), "has no radius"),
        (lambda world: world.add(Obstacle("cubiod")), "unknown obstacle kind"),
        (lambda world: world.add(Obstacle("sphere", radius="1")), "radius must be a number"),
        (lambda world: world.add(Obstacle("mesh", mesh=leeway.Cloud([[0, 0, 0]]))), "must be a leeway.Mesh"),
        (lambda world: world.add(Obstacle("plane", groups=0)), "groups"),
        (lambda world: world.add(Obstacle("plane", name="a\0b")), "NUL"),
        (lambda world: world.remove(2**32), "out of range"),
        (lambda world: world.remove(0, env=2**32), "out of range"),
        (lambda world: world.remove("bal"), 'no obstacle named "bal"'),
        (lambda world: world.move(0, [0, 0, 1]), "pose has shape"),
        (lambda world: world.obstacles(3), "environment 3"),
        (lambda world: world.bake((1300, 1300, 1300), 0.01), r"under 2\^31 cells"),
        (lambda world: world.set_poses([at(0, 0, 1)]), r"must be \[envs, slots, 7\]"),
        (lambda world: world.set_poses([[at(0, 0, 1)]] * 2, envs=[0]), "envs has shape"),
        (lambda world: leeway.Mesh(np.eye(3), [[0, 1, 3]]), "3"),
        (lambda world: leeway.Mesh(np.eye(3), [[0, 1, 2**32 + 2]]), "out of range"),
    ],
)
def test_a_wrong_edit_is_refused_and_changes_nothing(ball, edit, message):
    before = ball.obstacles()
    with pytest.raises(leeway.ArgumentError, match=message):
        edit(ball)
    assert ball.obstacles() == before


def test_each_failure_has_its_own_exception(ball, tmp_path):
    with pytest.raises(leeway.InputError, match=r"nowhere\.json"):
        leeway.World(tmp_path / "nowhere.json")
    with pytest.raises(leeway.InputError, match='did you mean "cuboid"'):
        leeway.World({"cubiod": {"box": {"dims": [1, 1, 1]}}})
    with pytest.raises(leeway.InputError, match="cuboid: box: dims"):
        leeway.World({"cuboid": {"box": {"dims": np.array([1, np.nan, 1])}}})
    with pytest.raises(leeway.NoDeviceError):
        leeway.Device("cuda:999")
    with pytest.raises(leeway.OperatingSystemError):
        ball.save(tmp_path / "no" / "folder.json")


def test_a_warning_points_at_the_caller_and_can_be_made_an_error():
    scene = {"sphere": {"far": {"radius": 1, "position": [1e5, 0, 0]}}}
    with pytest.warns(leeway.InputWarning, match='"far" reaches') as caught:
        leeway.World(scene, "cpu")
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(leeway.InputWarning):
            leeway.World(scene, "cpu")


def test_a_scene_may_hold_numpy_values_and_bulk_arrays():
    scenes = [
        {"cuboid": {'"é"\n': {"dims": np.full(3, 2), "pose": np.float32(at(0, 0, -1)), "enable": np.True_}}},
        {"point_cloud": {"scan": {"points": np.array([[np.nan, 0, 0], [0, 0, -1]]), "radius": np.float32(1)}}},
        {"voxel": {"map": {"values": heights_above_zero((4, 4, 8), 0.25), "voxel_size": 0.25}}},
        {"heightfield": {"ground": {"heights": np.zeros((3, 3)), "cell_size": np.int64(1)}}},
    ]
    world = leeway.World(scenes, "cpu")
    assert [distance(world, 0, 0, 0.5, env) for env in range(4)] == [0.5] * 4
    assert world.get(0).name == '"é"\n'
    assert "values" in scenes[2]["voxel"]["map"]


def test_meshes_come_from_trimesh():
    trimesh = pytest.importorskip("trimesh")
    box = trimesh.creation.box([2, 4, 6])
    assert distance(leeway.World({"mesh": {"box": {"mesh": box}}}, "cpu"), 0, 0, 0) == -1
    placed = trimesh.Scene()
    placed.add_geometry(box, transform=trimesh.transformations.translation_matrix([5, 0, 0]))
    mesh = leeway.Mesh.from_trimesh(placed)
    assert mesh.bounds.tolist() == [[4, -2, -3], [6, 2, 3]]
    assert (mesh.vertices.shape, mesh.faces.shape, mesh.boundary_edge_count) == ((8, 3), (12, 3), 0)


def test_a_mesh_that_was_read_outlives_its_world(data):
    world = leeway.World(data / "cell.json", "cpu")
    mesh = world.get("good_parts").mesh
    assert world.get("rejects").mesh is mesh
    del world
    gc.collect()
    assert_array_equal(mesh.vertices, leeway.Mesh.load(data / "tote.obj").vertices)


def test_a_depth_image_becomes_points():
    millimetres = np.array([[2000, 0], [0, 1000]], np.uint16)
    for depth in (millimetres, millimetres / 1000):
        cloud = leeway.Cloud.from_depth(depth, 1, 1, 0, 0, sensor_pose=at(0, 0, 1))
        assert_allclose(sorted(cloud.points.tolist()), [[0, 0, 3], [1, 1, 2]], atol=1e-6)
    assert len(leeway.Cloud.from_depth(millimetres, 1, 1, 0, 0, exclude_spheres=[[0, 0, 2, 0.1]]).points) == 1


def test_a_baked_field_is_replaced_in_place():
    values = leeway.World({"plane": {"floor": {}}}, "cpu").bake((3, 4, 8), 0.25)
    assert_allclose(values, heights_above_zero((3, 4, 8), 0.25), atol=1e-6)
    world, voxels = leeway.World(device="cpu"), leeway.Voxels(values, 0.25, unobserved=0, device="cpu")
    world.add(Obstacle("voxels", voxels=voxels))
    assert distance(world, 0, 0, 0.5) == 0.5
    voxels.set((values - 0.25).astype(np.float16))
    assert distance(world, 0, 0, 0.5) == 0.25
    voxels.set(np.full_like(values, np.nan))
    assert not voxels.get().any()
    with pytest.raises(leeway.ArgumentError, match=r"must be \[3, 4, 8\]"):
        voxels.set(values[:2])


@pytest.fixture
def edited(data, tmp_path, random):
    """Every kind of obstacle, with uncommitted edits, from files that are gone."""
    shutil.copytree(data, tmp_path / "data")
    world = leeway.World(tmp_path / "data" / "cell.json", "cpu")
    shutil.rmtree(tmp_path / "data")
    field = leeway.Voxels(heights_above_zero((4, 4, 8), 0.1) + 0.2, 0.1, device="cpu")
    world.add(Obstacle("voxels", voxels=field, pose=at(-0.5, -0.5, 0.8)))
    world.add(Obstacle("cloud", cloud=leeway.Cloud(random.uniform(-1, 1, (20, 3))), radius=0.01, groups=5))
    world.add(Obstacle("mesh", mesh=leeway.Mesh.from_heights(np.eye(3), 0.1), scale=[1, -2, 0.2], solid=False))
    world.remove(world.add(Obstacle("plane")))
    world.move("part", [0, 0, 0.5, 3, 1, 2, 0], world.duplicate_env(0))
    world.enable("fence", False)
    world.remove("cabinet")
    world.add_env()
    return world


def assert_same_answers(world, other, random):
    points = random.uniform([-1, -1, -1, 0], [1, 1, 1, 0.05], (3, 2000, 4)).astype(np.float32)
    ours, theirs = (one.distance(points, batch_env_idx=[0, 1, 2]) for one in (world, other))
    assert_array_equal(ours.value, theirs.value)
    assert_array_equal(ours.obstacle, theirs.obstacle)


def test_a_pickled_world_has_the_same_answers_slots_and_sharing(edited, random):
    restored = pickle.loads(pickle.dumps(edited))
    assert_same_answers(edited, restored, random)
    assert restored.get("good_parts").mesh is restored.get("rejects", env=1).mesh
    for env in range(3):
        assert restored.add(Obstacle("plane"), env) == edited.add(Obstacle("plane"), env)


def test_a_saved_world_has_the_same_answers(edited, random, tmp_path):
    edited.save(tmp_path / "saved.json")
    assert_same_answers(edited, leeway.World(tmp_path / "saved.json", "cpu"), random)


def test_a_copy_is_edited_apart_from_its_original(ball):
    copy.copy(ball).remove("ball")
    assert distance(ball, 0, 0, 3) == 2
    with pytest.raises(TypeError):
        copy.deepcopy(leeway.Buffer(ball, [0, 0, 0, 0]))
