"""leeway and PyTorch in one process: one context whichever starts first, and a query inside PyTorch's graph."""

import ctypes
import importlib.util
import subprocess
import sys

SKIPPED = 77
BALL = {"sphere": {"ball": {"radius": 0.5}}}


def current_context() -> int | None:
    context = ctypes.c_void_p()
    ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context))
    return context.value


def run(first: str) -> int:
    import torch

    import leeway

    world = leeway.World(BALL, "cuda:0") if first == "leeway" else None
    if not torch.cuda.is_available():
        print("this PyTorch has no CUDA")
        return SKIPPED
    spheres = torch.tensor([[2.0, 0.0, 0.0, 0.1]], device="cuda:0")
    context = current_context()
    if world is None:
        world = leeway.World(BALL, "cuda:0")
    buffer = leeway.Buffer(world, spheres)
    assert abs(buffer.distance().value.item() - 1.4) < 1e-5

    doomed = leeway.World(BALL, "cuda:0")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        doubled = 2 * buffer.distance().value
        del doomed
    spheres[0, 0] = 3.0
    world.move("ball", [-1, 0, 0, 1, 0, 0, 0])
    world.commit()
    graph.replay()
    assert abs(doubled.item() - 2 * 3.4) < 1e-4, doubled
    assert context is not None and current_context() == context
    print(f"{first} first: passed with PyTorch {torch.__version__}")
    return 0


def main() -> int:
    for module in ("torch", "numpy"):
        if not importlib.util.find_spec(module):
            print(f"{sys.executable} has no {module}")
            return SKIPPED
    if len(sys.argv) > 1:
        return run(sys.argv[1])
    for first in ("torch", "leeway"):
        if status := subprocess.run([sys.executable, __file__, first], check=False).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
