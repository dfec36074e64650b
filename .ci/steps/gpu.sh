#!/usr/bin/env bash
# The GPU bundle is small and stands alone, and its script passes against the simulator.
set -euo pipefail
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT

./dev gpu-bundle --out "$away/gpu"
(($(du -sm "$away/gpu" | cut -f 1) < 60))
outside=$(LD_LIBRARY_PATH=$away/gpu/lib:$away/gpu/lib/programs ldd "$away"/gpu/bin/* "$away"/gpu/lib/*.so* |
    grep '=>' | grep -vE "=> $away/|lib(c|m|dl|rt|pthread|anl|resolv)\.so" || true)
[[ -z $outside ]] || { echo "The bundle lacks: $outside" && exit 1; }

# An H100 must find machine code, with source lines for the sanitizers.
if disassembler=$(tests/sass/install-disassembler); then
    (cd "$away" && "$disassembler/cuobjdump" --extract-elf all gpu/lib/libleeway.so.0 >/dev/null)
    for cubin in "$away"/*.cubin; do
        [[ $cubin == *.sm_90.cubin ]]
        grep -qF .debug_line "$cubin"
    done
fi

# Without a driver, the script must fail and say why, and the benchmark must get as far as asking for a GPU.
if build/leeway info | grep 'no NVIDIA driver' >/dev/null; then
    if "$away/gpu/run" "$away/no-driver"; then exit 1; fi
    grep -q 'no NVIDIA driver' "$away/no-driver/report.md"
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

# This stands in for compute-sanitizer and ncu. It notes its options and runs the program, or hangs if it is told to.
cat >"$away/tool" <<'END'
#!/usr/bin/env bash
[[ -z ${HANG:-} ]] || { echo "about to hang" && sleep 100; }
echo "given: $*"
while [[ $1 != bin/* ]]; do shift; done
exec "$@"
END
chmod +x "$away/tool"
export COMPUTE_SANITIZER=$away/tool NCU=$away/tool
report=$away/results/report.md
python3 -m venv "$away/python"
"$away/python/bin/pip" install -q --no-compile numpy

# ./dev test has run the suites with the threads in their usual order.
LEEWAY_SIM_ORDER=reverse PYTHON=$away/python/bin/python "$away/sim/run" --seconds 1800 --test-seconds 120 "$away/results" \
    devices rates latency edits maps workloads suites python racecheck ncu
[[ $(grep -c '^## .*: passed' "$report") == 10 ]]
grep -qE '^    [1-9][0-9]{2,} passed, [0-9] skipped' "$report"
grep -q '^| workloads/cell/ | cost |' "$report"
grep -q '^given: --tool racecheck .* --only tour' "$away/results/racecheck.log"

# A step that hangs loses only its own time. The report grows, and keeps what the step had said.
started=$SECONDS
if HANG=1 "$away/sim/run" --seconds 6 "$away/results" memcheck devices; then exit 1; fi
((SECONDS - started < 30))
grep -A 2 '^## memcheck: FAILED: out of time' "$report" | grep -q 'about to hang'
[[ $(grep -c '^## devices: passed' "$report") == 2 ]]
