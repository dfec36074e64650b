import dataclasses
import itertools
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import leeway
from leeway import Mesh, Obstacle, World, _obstacle

CORNERS = np.array(list(itertools.product([-1.0, 1.0], repeat=3)))
TWO_FACES = [[0, 1, 2], [1, 2, 3], [4, 5, 6], [5, 6, 7]]  # the cube's at x = -1 and x = 1


def distances(world, *points):
    return world.distance(np.array([[*point, 0] for point in points], np.float32)).value


def test_the_docstring_and_the_fields_of_obstacle_cover_the_library_s_kinds():
    fields = {field.name for field in dataclasses.fields(Obstacle)}
    assert {"ellipsoid", "convex_hull"} < set(_obstacle.KINDS)
    for kind, used in _obstacle.FIELDS.items():
        assert kind in Obstacle.__doc__ and fields >= set(used)


def test_ellipsoids_and_hulls_survive_get_and_set_pickling_and_saving(tmp_path):
    world = World(device="cpu")
    world.add(Obstacle("ellipsoid", name="egg", radii=[1, 2, 3], pose=[20, 0, 0, 1, 0, 0, 0]))
    world.add(Obstacle("convex_hull", name="block", mesh=Mesh(CORNERS, TWO_FACES), scale=[1, 2, 3]))
    assert world.get("egg").radii == (1, 2, 3)
    world.set("block", dataclasses.replace(world.get("block"), scale=2))
    world.save(tmp_path / "scene.json")
    for copy in world, pickle.loads(pickle.dumps(world)), World(tmp_path / "scene.json", "cpu"):
        found = distances(copy, (20, 0, 0), (20, 0, 5), (0, 1.5, 0), (0, 5, 6))
        np.testing.assert_allclose(found, [-1, 2, -0.5, 5], atol=2e-5)


@pytest.mark.parametrize("keys", [{"vertices": CORNERS}, {"mesh": SimpleNamespace(vertices=CORNERS, faces=TWO_FACES)}])
def test_a_scene_s_hull_is_made_of_points_or_a_mesh(keys):
    world = World({"convex_hull": {"block": keys}}, "cpu")
    np.testing.assert_allclose(distances(world, (0, 0.5, 0), (0, 0, 3)), [-0.5, 2], atol=2e-5)


def test_the_hull_of_points_keeps_only_its_corners(random):
    hull = Mesh.convex_hull(np.concatenate([random.uniform(-1, 1, (100, 3)), CORNERS]))
    assert sorted(hull.vertices.tolist()) == CORNERS.tolist()


def test_fields_that_would_be_ignored_are_refused_and_a_scale_of_one_is_not():
    world = World(device="cpu")
    cube = Obstacle("cuboid", dims=[1, 1, 1])
    for field, value in {"scale": 2, "radius": 0.1, "radii": [1, 1, 1]}.items():
        with pytest.raises(leeway.ArgumentError, match=field):
            world.add(dataclasses.replace(cube, **{field: value}))
    assert world.add(dataclasses.replace(cube, scale=1)) == 0


def test_a_pickle_from_before_there_were_radii_still_opens():
    old = Obstacle("cuboid", dims=[2, 2, 2], solid=False)
    del vars(old)["radii"]
    world = World(device="cpu")
    world.add(pickle.loads(pickle.dumps(old)))
    assert distances(world, (0, 0, 0)) == [-1]


def test_fitted_spheres_hold_an_ellipsoid(random):
    radii = np.array([0.3, 0.1, 0.1])
    spheres = leeway.fit(Obstacle("ellipsoid", radii=radii), 5).spheres
    ways = random.normal(size=(500, 3))
    surface = radii * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    gaps = np.linalg.norm(surface[:, None] - spheres[:, :3], axis=2) - spheres[:, 3]
    assert gaps.min(axis=1).max() <= 0
