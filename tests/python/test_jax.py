"""The queries under each of JAX's transforms. gradient_cases.py has the expected gradients."""

import gc
import shutil
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import numpy as np
import pytest
from gradient_cases import made, under
from numpy.testing import assert_allclose, assert_array_equal

import leeway

jax = pytest.importorskip("jax")
jnp = jax.numpy

POINT = np.float32([[0, 0, 3, 0.5]])
LIFTED = [0, 0, 1, 1, 0, 0, 0]


@pytest.fixture(autouse=True)
def on_the_cpu_and_quick_to_compile():
    jax.config.update("jax_disable_most_optimizations", True)
    with jax.default_device(jax.devices("cpu")[0]):
        yield
    jax.config.update("jax_disable_most_optimizations", False)


def grad(loss, case):
    return jax.grad(loss, tuple(range(len(case.inputs))))


def by_vmap_of_grad(loss, case):
    return [one[1] for one in jax.jit(jax.vmap(grad(loss, case)))(*case.pairs())]


def by_grad_of_scan(loss, case):
    def last(*pairs):
        return jax.lax.scan(lambda _, inputs: (loss(*inputs), None), 0.0, pairs)[0]

    return [one[1] for one in jax.jit(grad(last, case))(*case.pairs())]


def by_grad_of_vmap(loss, case):
    """Only the first input is mapped, so the queries are folded into one."""
    mapped = jax.vmap(loss, (0, *[None] * (len(case.inputs) - 1)))
    first, *others = jax.jit(grad(lambda *inputs: mapped(*inputs)[1], case))(case.pairs()[0], *case.inputs[1:])
    return [first[1], *others]


TRANSFORMS = {
    "grad of jit": lambda loss, case: grad(jax.jit(loss), case)(*case.inputs),
    "vmap of grad": by_vmap_of_grad,
    "grad of scan": by_grad_of_scan,
    "grad of vmap": by_grad_of_vmap,
}


@pytest.mark.parametrize(("name", "transform"), under(TRANSFORMS))
def test_gradients_are_true(name, transform):
    case = made(name)
    case.check(TRANSFORMS[transform](case.loss_with(case.weights), case))


@pytest.mark.parametrize("name", ["sphere_cost", "kinematics", "robot_swept_cost", "goal_cost"])
def test_forward_mode_is_true(name):
    case = made(name)
    case.check(jax.jit(jax.jacfwd(case.loss_with(case.weights), tuple(range(len(case.inputs)))))(*case.inputs))


def test_transforms_without_jit():
    case = made("sphere_distance")
    case.check([jax.vmap(jax.grad(case.loss_with(case.weights)))(*case.pairs())[1]])


def test_a_compiled_query_is_one_foreign_call(arm, cell):
    function = jax.jit(jax.vmap(jax.value_and_grad(lambda q: arm.cost(cell, q, activation=0.1).value)))
    text = function.lower(np.zeros((5, len(arm.joint_names)), np.float32)).as_text()
    assert text.count("custom_call") == text.count("custom_call @leeway_query") == 1
    assert "while" not in text


def test_every_result_is_numpys_under_jit_and_vmap(arm, cell, random):
    edges = np.float32(random.uniform(-2, 2, (3, 4, 2, len(arm.joint_names))))
    masks = np.int32(random.integers(0, 2, (3, len(arm.spheres))))

    def function(edges, mask):
        blocked = arm.edges(cell, edges, want=["fraction", "contacts"], sphere_mask=mask, batch_env_idx=[0] * 4)
        placed = arm.collide(cell, edges[0, 0], want=["parts", "spheres"], enable_obs_env=[[False, True]])
        alone = cell.distance(placed.spheres, sphere_mask=mask, per_checker=["prim", "mesh"])
        return blocked, placed, alone, arm.contacts(cell, edges, margin=0.1), cell.collide(placed.spheres[:0])

    mapped = jax.jit(jax.vmap(function))(edges, masks)
    for i in range(len(edges)):
        jax.tree.map(
            lambda got, expected, i=i: assert_array_equal(got[i], expected), mapped, function(edges[i], masks[i])
        )


def test_a_compiled_function_sees_later_edits_but_not_those_after_its_call(ball):
    @jax.jit
    def slow(points):
        busy = jax.lax.fori_loop(0, 20, lambda _, square: jnp.tanh(square @ square), jnp.ones((300, 300)))
        return ball.distance(points * jnp.sign(busy[0, 0])).value

    points = jnp.asarray(POINT)
    constant = jax.jit(lambda: ball.distance(points).value)
    before = slow(points), constant()
    ball.move("ball", LIFTED)
    moved = slow(points), constant()
    ball.add(leeway.Obstacle("mesh", mesh=leeway.Mesh.convex_hull(np.vstack([np.eye(3), -np.eye(3)]) * 2.75)))
    assert_allclose([before, moved, (slow(points), constant())], [[[1.5]] * 2, [[0.5]] * 2, [[-0.25]] * 2], atol=1e-5)


def test_a_compiled_function_sees_all_of_an_editing_block_or_none(ball):
    clearance, found = jax.jit(lambda x: ball.distance(x).value), []
    clearance(POINT)
    other = threading.Thread(target=lambda: found.append(clearance(POINT).item()))
    with ball.editing():
        ball.move("ball", [0, 0, 3, 1, 0, 0, 0])
        ball.commit()
        other.start()
        time.sleep(0.2)
        ball.move("ball", LIFTED)
        with pytest.raises(leeway.ArgumentError, match=r"inside world.editing\(\)"):
            jax.jit(lambda x: ball.cost(x).value)(POINT)
    other.join()
    assert found[0] in (0.5, 1.5)
    with pytest.raises(ZeroDivisionError), ball.editing():
        ball.remove("ball")
        raise ZeroDivisionError
    assert clearance(POINT).item() == 0.5


def test_a_compiled_function_keeps_its_world_and_robot_until_it_is_dropped(data, ball):
    def compiled():
        world, robot = (
            leeway.World(data / "cell.json", "cpu"),
            leeway.Robot(data / "arm.urdf", data / "arm.srdf", "cpu"),
        )
        config = np.zeros(len(robot.joint_names), np.float32)
        function = jax.jit(lambda q: robot.distance(world, q).value).lower(config).compile()
        return lambda: function(config), robot.distance(world, config).value, [weakref.ref(world), weakref.ref(robot)]

    def collect():
        jax.clear_caches()
        gc.collect()
        jax.jit(lambda x: ball.collide(x).value)(POINT)  # what was dropped is freed when a query is next compiled
        gc.collect()

    function, expected, subjects = compiled()
    collect()
    assert function() == expected
    assert all(subject() for subject in subjects)
    del function
    collect()
    assert not any(subject() for subject in subjects)


def test_threads_share_a_compiled_function(ball):
    clearance, found = jax.jit(lambda x: ball.distance(x).value.sum()), {}

    def work(height):
        points = jnp.asarray([[0, 0, height, 0.0]] * 1024)
        found[height] = {clearance(points).item() for _ in range(200)}

    threads = [threading.Thread(target=work, args=(height,)) for height in (2, 3, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {2: {1024}, 3: {2048}, 5: {4096}}


def test_a_result_without_a_derivative_raises_only_if_it_is_used(ball):
    def loss(points):
        _, results = jax.lax.scan(lambda _, x: (None, jax.jit(ball.distance)(x)), None, points)
        return results.value.sum(), results

    assert jax.grad(loss, has_aux=True)(POINT)[0].tolist() == [[0, 0, 1, -1]]
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        jax.grad(lambda x: ball.distance(x).gradient.sum())(POINT)
    with pytest.raises(leeway.ArgumentError, match="no derivative of `contact_normal`"):
        jax.grad(jax.jit(lambda x: ball.contacts(x, margin=2).contact_normal.sum()))(POINT)
    assert np.isnan(jax.jacfwd(lambda x: ball.distance(x).gradient)(POINT)).all()
    with pytest.raises(leeway.ArgumentError, match="no second derivatives"):
        jax.hessian(lambda x: ball.distance(x).value.sum())(POINT)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda world, x: world.cost(x, activation=x[0, 3]), "activation must be a plain number"),
        (lambda world, x: world.cost(x[:, :3]), r"spheres has shape \[1, 3\]"),
        (lambda world, x: world.cost(x, batch_env_idx=np.array([2**32])), "out of range"),
        (lambda world, x: world.cost(x, batch_env_idx=x[0, :1]), "must hold whole numbers"),
        (lambda world, x: world.set_poses(jnp.zeros((1, 1, 7)) + x.sum()), "poses is being traced"),
        (lambda world, x: leeway.Buffer(world, x), "spheres is being traced"),
    ],
)
def test_a_mistake_is_named_when_it_is_traced(ball, function, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        jax.jit(lambda x: function(ball, x))(POINT)


def test_an_error_of_the_library_reaches_the_caller(ball):
    with pytest.raises(Exception, match="leeway: activation is -1"):
        jax.jit(lambda x: ball.cost(x, activation=-1).value)(POINT).block_until_ready()


def test_under_shard_map_the_gradient_of_a_shared_input_is_summed():
    script = """
import jax, leeway, numpy as np
jax.config.update("jax_num_cpu_devices", 2)
model = leeway.Model()
model.add_link("base")
model.add_link("probe", "base", "prismatic", axis=[1, 0, 0], lower=-9, upper=9, spheres=[[0, 0, 0, 0.1]])
robot, world = leeway.Robot(model, device="cpu"), leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu")
split, mesh = jax.P("rows"), jax.sharding.Mesh(np.array(jax.devices("cpu")), ["rows"])
clearance = lambda configs, base: robot.distance(world, configs, base_poses=base).value
sharded = jax.shard_map(clearance, mesh=mesh, in_specs=(split, jax.P()), out_specs=split)
gradient = jax.jit(jax.grad(lambda *inputs: sharded(*inputs).sum(), (0, 1)))
by_configs, by_base = gradient(np.float32([[2], [3], [4], [-2]]), np.float32([[0, 0, 0, 1, 0, 0, 0]]))
np.testing.assert_allclose(by_configs, [[1], [1], [1], [-1]], atol=1e-5)
np.testing.assert_allclose(by_base, [[2, 0, 0, 0, 0, 0, 0]], atol=1e-5)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_wide_types_are_converted(ball):
    with jax.enable_x64():
        query = jax.jit(jax.value_and_grad(lambda x, envs: ball.distance(x, batch_env_idx=envs).value[0]))
        value, gradient = query(np.float64(POINT), np.array([0]))
        assert (value, gradient.dtype, gradient.tolist()) == (1.5, np.float64, [[0, 0, 1, -1]])
        assert query(np.float64(POINT), np.array([2**32]))[0] == -np.inf


def test_the_handlers_structs_are_those_of_jaxlibs_header(tmp_path):
    folder = Path(__file__).resolve().parents[2] / "src/python/xla"
    if not (shutil.which("c++") and folder.exists()):
        pytest.skip("needs a checkout and a compiler")
    places = {
        ("XlaCallFrame", "CallFrame"): "api context=ctx inputs=args results=rets attributes=attrs",
        ("XlaBuffers", "Args"): "count=size items=args",
        ("XlaBuffers", "Rets"): "count=size items=rets",
        ("XlaAttributes", "Attrs"): "count=size items=attrs",
        ("XlaBuffer", "Buffer"): "data",
        ("XlaScalar", "Scalar"): "value",
        ("XlaApi", "Api"): "version=api_version create_error=XLA_FFI_Error_Create get_stream=XLA_FFI_Stream_Get",
        ("XlaStreamRequest", "Stream_Get_Args"): "context=ctx stream",
        ("XlaErrorDef", "Error_Create_Args"): "message code=errc",
        ("XlaMetadata", "Metadata"): "version=api_version traits",
    }
    lines = ['#include "call_frame.h"', '#include "xla/ffi/api/c_api.h"']
    for (ours, theirs), fields in places.items():
        for own, _, other in (field.partition("=") for field in fields.split()):
            lines.append(f"static_assert(offsetof({ours}, {own}) == offsetof(XLA_FFI_{theirs}, {other or own}));")
    (tmp_path / "same.cpp").write_text("\n".join(lines))
    command = ["c++", "-std=c++17", "-fsyntax-only", "-fpermissive", "-w", f"-I{folder}", f"-I{jax.ffi.include_dir()}"]
    subprocess.run([*command, tmp_path / "same.cpp"], check=True)
