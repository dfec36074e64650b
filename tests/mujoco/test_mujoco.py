"""The MJCF reader against MuJoCo itself. .ci/steps/mujoco.sh runs these."""

import importlib.util
import pickle
from pathlib import Path

import mujoco
import numpy as np
import pytest
from compare import (
    METRES,
    colliding_geoms,
    compare_robot,
    compare_scene,
    compiled,
    pairs_that_mujoco_tests,
    posed,
    random_qpos,
)
from random_models import write_random_model

import leeway

pytestmark = pytest.mark.filterwarnings("ignore::leeway.InputWarning")
GYMNASIUM = Path(importlib.util.find_spec("gymnasium").origin).parent / "envs" / "mujoco" / "assets"


def random_model(seed, folder):
    rng = np.random.default_rng(seed)
    path = str(write_random_model(rng, folder))
    return compiled(path), path, rng


@pytest.mark.parametrize("seed", range(20))
def test_a_random_model_is_what_mujoco_compiles(seed, tmp_path):
    m, path, rng = random_model(seed, tmp_path)
    for source in path, m:
        compare_robot(m, source, rng)
        compare_scene(m, source, rng)


@pytest.mark.parametrize("name", ["ant", "half_cheetah", "hopper", "humanoid", "pusher_v5", "reacher", "swimmer"])
def test_gymnasiums_robots_are_what_mujoco_compiles(name):
    path, rng = str(GYMNASIUM / f"{name}.xml"), np.random.default_rng(0)
    m = compiled(path)
    compare_robot(m, path, rng)
    compare_scene(m, path, rng)


@pytest.mark.parametrize("seed", range(20, 30))
def test_a_file_that_is_both_robot_and_scene_checks_the_pairs_that_mujoco_tests(seed, tmp_path):
    m, path, _ = random_model(seed, tmp_path)
    model = leeway.Model(path)
    world = leeway.World(path, "cpu", model=model)
    robot = leeway.Robot(model, device="cpu")
    assert len(world.obstacles()) + len(robot.solids) == len(colliding_geoms(m))
    holds_joints = np.isin(m.body_rootid, m.body_rootid[m.jnt_bodyid])
    solids = [geom for geom in colliding_geoms(m) if holds_joints[m.geom_bodyid[geom]]]
    obstacles = [geom for geom in colliding_geoms(m) if geom not in solids]
    allowed = {frozenset((rule.a, rule.b)) for rule in world.rules()}
    tested = {
        tuple(sorted((geom, obstacle)))
        for geom, link in zip(solids, robot.solid_links, strict=True)
        for slot, obstacle in enumerate(obstacles)
        if {robot.link_names[link], world.get(slot).name} not in allowed
    }
    tested |= {(solids[a], solids[b]) for a, b in model.checked_pairs()}
    # Two obstacles are never checked against each other, even if a <pair> names them.
    wanted = {pair for pair in pairs_that_mujoco_tests(m) if set(pair) & set(solids)}
    assert tested >= wanted
    # A fixed link is also checked against the obstacles that it is clear of.
    assert not m.body_weldid[m.geom_bodyid[[geom for pair in tested - wanted for geom in pair]]].any()


def test_a_humanoid_over_its_floor_has_mujocos_distances():
    path, rng = str(GYMNASIUM / "humanoid.xml"), np.random.default_rng(0)
    m, model = compiled(path), leeway.Model(path)
    world = leeway.World(path, "cpu", model=model)
    configs, pairs = random_qpos(m, rng, 60), pairs_that_mujoco_tests(m)
    got = leeway.Robot(model, device="cpu").distance(world, configs).value
    datas = [posed(m, qpos) for qpos in configs]
    wanted = np.array([min(mujoco.mj_geomDistance(m, data, *pair, 9.0, None) for pair in pairs) for data in datas])
    assert 5 < np.count_nonzero(wanted > 0) < 55
    np.testing.assert_allclose(np.maximum(got, 0), np.maximum(wanted, 0), atol=5 * METRES)


GENERATED = """<mujoco><asset><mesh name="cone" builtin="cone" params="9 0.5" scale="0.1 0.1 0.2"/></asset><worldbody>
  <frame scale="2"><body name="arm" pos="0.1 0 0"><joint type="ball"/><geom size="0.02"/></body></frame>
  <body name="top" pos="0 1 0"><freejoint align="true"/>
    <geom type="mesh" mesh="cone" pos="0.1 0 0" euler="9 9 0"/></body>
</worldbody><keyframe><key name="rest"/></keyframe></mujoco>"""


def test_an_mjmodel_covers_what_only_mujoco_can_compile():
    with pytest.raises(leeway.InputError, match="MjModel"):
        leeway.Model(text=GENERATED)
    m = mujoco.MjModel.from_xml_string(GENERATED)
    m.body_pos[1] += 0.25  # as a program may change it
    compare_robot(m, m, np.random.default_rng(0))
    reopened = pickle.loads(pickle.dumps(leeway.Robot(m, device="cpu")))
    np.testing.assert_allclose(reopened.configurations["rest"], m.key_qpos[0], atol=1e-6)


def test_an_mjmodel_with_a_deformable_body_is_refused_by_name():
    cloth = '<flexcomp name="cloth" count="3 3 1" dim="2"><edge equality="true"/></flexcomp>'
    with pytest.raises(leeway.InputError, match='flex "cloth"'):
        leeway.Model(mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{cloth}</worldbody></mujoco>"))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_heightfield_lies_where_mujocos_rays_meet_it(is_compiled, tmp_path):
    rng = np.random.default_rng(0)
    heights = " ".join(map(str, rng.uniform(1, 3, 20)))
    text = f"""<mujoco><asset><hfield name="h" nrow="4" ncol="5" size="1 2 0.5 0.1" elevation="{heights}"/></asset>
        <worldbody><geom type="hfield" hfield="h" pos="0 0 1"/></worldbody></mujoco>"""
    m = mujoco.MjModel.from_xml_string(text)
    if is_compiled:
        m.hfield_data[:] = rng.uniform(0.2, 0.9, 20)
    data, down = posed(m, m.qpos0), np.array([0.0, 0.0, -1.0])
    starts = np.column_stack([rng.uniform(-0.9, 0.9, (50, 2)) * [1, 2], np.full(50, 3.0)])
    hits = [[*(start + down * mujoco.mj_rayHfield(m, data, 0, start, down)), 0.0] for start in starts]
    (tmp_path / "hills.xml").write_text(text)
    world = leeway.World(m if is_compiled else tmp_path / "hills.xml", "cpu")
    np.testing.assert_allclose(world.distance(np.float32(hits)).value, 0, atol=METRES)
