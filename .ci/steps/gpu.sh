#!/usr/bin/env bash
# The GPU bundle is small and stands alone, and its script passes against the simulator.
set -euo pipefail
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT

./dev gpu-bundle --out "$away/gpu"
(($(du -sm "$away/gpu" | cut -f 1) < 40))
outside=$(LD_LIBRARY_PATH=$away/gpu/lib:$away/gpu/lib/programs ldd "$away"/gpu/bin/* "$away"/gpu/lib/*.so* |
    grep '=>' | grep -vE "=> $away/|lib(c|m|dl|rt|pthread|anl|resolv)\.so" || true)
[[ -z $outside ]] || { echo "The bundle lacks: $outside" && exit 1; }

# Without a driver, the script must fail and say why, and the benchmark must get as far as asking for a GPU.
if build/leeway info | grep 'no NVIDIA driver' >/dev/null; then
    if "$away/gpu/run"; then exit 1; fi
    grep -q 'no NVIDIA driver' "$away/gpu/report.md"
    said=$(LD_LIBRARY_PATH=$away/gpu/lib "$away/gpu/bin/leeway-gpu-bench" 2>&1 || true)
    [[ $said == *'no NVIDIA driver'* ]] || { echo "$said" && exit 1; }
fi

mkdir "$away/cell"
cp data/cell.json "$away/cell/scene.json"
cp data/tote.obj "$away/cell"
python3 - "$away/cell" <<'END'
import random, struct, sys
def save(name, code, descr, shape, values):
    header = str({"descr": descr, "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    with open(f"{sys.argv[1]}/{name}.npy", "wb") as file:
        file.write(b"\x93NUMPY\1\0" + struct.pack(f"<H118s{len(values)}{code}", 118, header.encode(), *values))
random.seed(1)
save("spheres", "f", "<f4", (2, 4, 9, 4), [random.random() * size for _ in range(72) for size in (1, 1, 1, 0.1)])
save("env_idx", "i", "<i4", (2,), [0, 0])
END
./dev gpu-bundle --simulator --out "$away/sim" "$away/cell"
rm -r "$away/cell"
# ./dev test has run the suites with the threads in their usual order.
LEEWAY_SIM_ORDER=reverse "$away/sim/run" || { cat "$away/sim/report.md" && exit 1; }
grep -q 'Benchmark of workloads/cell/ | passed' "$away/sim/report.md"
