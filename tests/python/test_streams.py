"""Streams and graphs, with the CUDA simulator as the GPU. A process loads one library, so each case has its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCENARIOS = Path(__file__).resolve().parent / "simulated" / "scenarios.py"
LIBRARY = SCENARIOS.parents[3] / "build" / "tests" / "libleeway_simulated.so"


@pytest.mark.skipif(not LIBRARY.exists(), reason="needs ./dev build, with CUDA")
@pytest.mark.parametrize("name", re.findall(r"^def scenario_(\w+)", SCENARIOS.read_text(), re.M))
def test_on_the_simulator(name):
    environment = {**os.environ, "LEEWAY_LIBRARY": str(LIBRARY)}
    done = subprocess.run([sys.executable, SCENARIOS, name], env=environment, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
