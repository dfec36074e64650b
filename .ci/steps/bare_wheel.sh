#!/usr/bin/env bash
# bare_wheel.sh WHEEL: checks a mesh robot with the wheel on glibc 2.17 and Python 3.10, outside the checkout, where
# none of this machine's libraries can be found.
set -euo pipefail
wheel=$(realpath "$1")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/leeway
python=$cache/bare-python
[[ -x $python/bin/python ]] ||
    micromamba create -q -y -p "$python" -c conda-forge python=3.10 numpy=1.26 pip 'libblas=*=*netlib'
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r data "$scratch"
cd "$scratch"

"$cache/wheel-tools/bin/auditwheel" show "$wheel" | tr '\n' ' ' | grep -o 'platform tag: "manylinux_2_17_[a-z0-9_]*"'
"$python/bin/pip" install -q --no-deps --root-user-action ignore --target site "$wheel"
for library in cJSON libexpat liblzf libpng libunistring qhull yaml; do
    compgen -G "site/leeway-*.dist-info/licenses/$library*/*" >/dev/null || { echo "No licence for $library" && exit 1; }
done

# The old loader looks only in these folders, and in /lib64, where Debian keeps no libraries. The manylinux standard
# promises glibc and zlib.
glibc=$(echo "$cache"/wheel-toolchain-*/*-conda-linux-gnu/sysroot/lib64)
mkdir zlib && cp "$python/lib/libz.so.1" zlib
bare() {
    env -u LD_LIBRARY_PATH PYTHONPATH=site "$glibc/ld-2.17.so" --inhibit-cache --library-path "$glibc:zlib" "$@"
}
if bare "$(command -v cmake)" --version 2>/dev/null; then
    echo "This machine's libraries can still be found, so the check would prove nothing." && exit 1
fi

robot=(data/solid_arm/solid_arm.urdf --srdf data/arm.srdf)
bare site/leeway/native/leeway robot "${robot[0]}" data/shelf.json data/arm_configs.csv "${robot[@]:1}"
bare site/leeway/native/leeway render data/shelf.json --robot "${robot[@]}" --size 160x120
# Run as a command, the old loader mislinks a position-independent program such as Python. A copy names it instead.
patchelf=$(echo "$cache"/wheel-toolchain-*/bin/patchelf)
"$patchelf" --set-interpreter "$glibc/ld-2.17.so" --output "$python/bin/old-python" "$python/bin/python"
chmod +x "$python/bin/old-python"
LD_LIBRARY_PATH=$glibc PYTHONPATH=site "$python/bin/old-python" - <<'END'
import os, pathlib, leeway
assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.17"
robot = leeway.Robot(leeway.Model("data/solid_arm/solid_arm.urdf", "data/arm.srdf"))
# Upright with its gripper open, the arm's fingertips are 1.377 m up.
lid = leeway.World({"cuboid": {"lid": {"dims": [1, 1, 0.2], "pose": [0, 0, 1.5, 1, 0, 0, 0]}}})
assert abs(robot.distance(lid, [0] * 7 + [0.04], want=["parts"]).value_world - (1.4 - 1.377)) < 1e-4
try:
    pathlib.Path("part.dae").write_text("<COLLADA/>")
    leeway.Mesh.load("part.dae")
except leeway.InputError as error:
    assert "install it" in str(error), error
else:
    raise AssertionError("COLLADA was read without Assimp")
loaded = {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
assert not [file for file in loaded if file.startswith(("/lib", "/usr/lib"))], loaded
END
