import signal
from pathlib import Path

import numpy as np
import pytest

import leeway

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def data():
    return ROOT / "data"


@pytest.fixture
def ctrl_c():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def ball():
    """A ball of radius 1 at the origin, so that a clearance is |centre| - 1 - radius."""
    return leeway.World({"sphere": {"ball": {"radius": 1}}}, "cpu")


@pytest.fixture
def spheres(random):
    """[3, 4, 5, 4], some inside the ball and some outside."""
    centres, radii = random.uniform(-1.5, 1.5, (3, 4, 5, 3)), random.uniform(0.02, 0.2, (3, 4, 5, 1))
    return np.concatenate([centres, radii], axis=-1, dtype=np.float32)


@pytest.fixture
def slider():
    """A sphere of radius 0.1 whose two joints are its x and its y."""
    model = leeway.Model()
    model.add_link("base")
    model.add_link("carriage", "base", "prismatic", joint="x", axis=[1, 0, 0], lower=-5, upper=5)
    model.add_link(
        "hand", "carriage", "prismatic", joint="y", axis=[0, 1, 0], lower=-4, upper=4, spheres=[[0, 0, 0, 0.1]]
    )
    return leeway.Robot(model, device="cpu")


@pytest.fixture(scope="session")
def arm(data):
    return leeway.Robot(data / "arm.urdf", data / "arm.srdf", "cpu")


@pytest.fixture(scope="session")
def cell(data):
    return leeway.World(data / "cell.json", "cpu")
