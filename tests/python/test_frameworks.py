import gc
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import leeway


class Exporter:
    """An array of some library that offers DLPack and nothing else."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("exporter", [Exporter, OldExporter])
def test_any_dlpack_array_is_borrowed_without_a_copy(ball, exporter):
    points = np.zeros((3, 4), np.float32)
    buffer = leeway.Buffer(ball, exporter(points[1:]), enable_obs_env=exporter(np.ones((1, 1), np.uint8)))
    points[:, 2] = [9, 3, 4]
    del points
    gc.collect()
    assert buffer.distance().value.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (Exporter(np.zeros((2, 4))), "is float64"),
        (Exporter(np.zeros((4, 4), np.float32)[::2]), "not C-contiguous"),
        (Exporter(np.zeros((4, 4), np.float32).T), "not C-contiguous"),
        (Exporter(None, device=(2, 0)), "on a GPU"),
        (Exporter(None, device=(8, 0)), "neither the CPU nor a CUDA GPU"),
    ],
)
def test_a_wrong_dlpack_array_is_refused(ball, array, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        leeway.Buffer(ball, array)


def test_a_read_only_array_is_read(ball):
    assert ball.distance(np.frombuffer(np.float32([0, 0, 3, 0]).tobytes(), np.float32)).value == 2


def test_importing_leeway_imports_no_framework():
    check = "import leeway, sys; sys.exit(bool({'torch', 'jax', 'cupy', 'dask', 'trimesh'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_tensors_come_back_as_tensors(ball, spheres):
    torch = pytest.importorskip("torch")
    result = ball.distance(torch.from_numpy(spheres), batch_env_idx=np.zeros(3, np.int32))
    assert (result.value.dtype, result.obstacle.dtype) == (torch.float32, torch.int32)
    assert_array_equal(result.gradient.numpy(), ball.distance(spheres).gradient)
    assert ball.distance(torch.tensor([0, 0, 3.0, 0])).value.item() == 2
    for wrong, message in [
        (torch.zeros(2, 4).double(), "is float64"),
        (torch.zeros(4, 4).T, "not C-contiguous"),
        (torch.zeros(2, 4, device="meta"), "neither the CPU nor"),
    ]:
        with pytest.raises(leeway.ArgumentError, match=message):
            leeway.Buffer(ball, wrong)


def test_a_bound_tensor_is_read_in_place_and_refused_once_it_has_moved(ball):
    torch = pytest.importorskip("torch")
    points = torch.zeros(1, 4)
    buffer = leeway.Buffer(ball, points)
    points[0, 0] = 3
    assert buffer.distance().value.item() == 2
    points.data = torch.zeros(1, 4)
    with pytest.raises(leeway.ArgumentError, match="spheres has moved"):
        buffer.distance()
    buffer.bind(points)
    buffer.distance().value.resize_(100000)
    with pytest.raises(leeway.ArgumentError, match="value has moved"):
        buffer.distance()


def test_jax_arrays_come_back_as_jax_arrays(ball, spheres):
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        points = jax.numpy.asarray(spheres) * 2
        result = ball.distance(points)
        assert isinstance(result.value, jax.Array)
        assert_array_equal(result.gradient, ball.distance(spheres * 2).gradient)
        assert ball.distance(points[0, 0, 0]).obstacle.shape == ()
        assert ball.distance(points[:0]).value.shape == (0, 4, 5)
        with pytest.raises(leeway.ArgumentError, match="cannot be bound"):
            leeway.Buffer(ball, points)
