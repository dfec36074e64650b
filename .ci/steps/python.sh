#!/usr/bin/env bash
# The Python package as a user gets it: installed from a wheel and from a git URL, and used outside the checkout.
set -euo pipefail
root=$PWD
tools/need python3 python3-venv git chromium
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH LEEWAY_LIBRARY

# PyTorch is gigabytes, so what the tests use outlives the checkout.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/leeway/$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install -q --no-compile torch jax 'dask[array,distributed]' trimesh pytest 'mypy==2.5.*' \
    'viser>=1.1,<2' playwright 'mujoco==4.2.*' 'gymnasium==1.4.*' mink pin pin-pink daqp

./dev wheel --architectures none --out "$scratch" # nvcc would take minutes
.ci/steps/bare_wheel.sh "$scratch"/leeway-*.whl
cd "$scratch"

# install NAME SOURCE: a new environment with only leeway in it, and what it requires.
install() {
    python3 -m venv "$1"
    TMPDIR=$scratch "$1/bin/pip" install -q --no-compile "$2"
    "$1/bin/leeway" query "$root/data/shelf.json" "$root/data/gripper_path.csv"
    "$1/bin/python" - <<'END'
import importlib.metadata, importlib.resources, leeway
assert leeway.__version__ == importlib.metadata.version("leeway")
assert (importlib.resources.files("leeway") / "py.typed").is_file()
assert leeway.World({"plane": {"floor": {}}}).distance([0, 0, 2, 0.5]).value == 1.5
END
}
# The install from git only has to show that it builds, so it is a small build.
plainest=$([[ $(uname -m) == x86_64 ]] && echo sse2 || echo neon)
CMAKE_ARGS="-DLEEWAY_CUDA=OFF -DLEEWAY_INSTRUCTION_SETS=$plainest -DCMAKE_C_FLAGS_RELEASE=-O1" install from-git "git+file://$root@$(git -C "$root" rev-parse HEAD)"
install from-wheel leeway-*.whl

packages='import sysconfig; print(sysconfig.get_path("purelib"))'
# Unlike a plain path, addsitedir also reads the .pth files there, which Pinocchio needs.
echo "import site; site.addsitedir('$("$tools/bin/python" -c "$packages")')" >"$(from-wheel/bin/python -c "$packages")/tools.pth"
python=$scratch/from-wheel/bin/python
# Without these, their tests would be skipped.
"$python" -c 'import torch, jax, distributed, trimesh, viser, playwright, mujoco, pinocchio, pink'

check_types() {
    "$python" -m mypy --strict --cache-dir "$tools/mypy" "$root/src/python/leeway"
    # Some of what these import is not installed, or has no types.
    cd "$root/bench"
    "$python" -m mypy --strict --cache-dir "$tools/mypy-tools" --scripts-are-modules --explicit-package-bases \
        --ignore-missing-imports ../tools/{abi,includes,ptx_gates.py,reference,snippets,wheel} ./*.py ../examples/*.py
}
check_types &
types=$!
"$python" -m pytest -q -rs -p no:cacheprovider --durations 10 "$root/tests/python"
"$python" -m pytest -q -rs -p no:cacheprovider "$root/tests/mujoco"
for example in optimise_trajectory optimise_trajectory_jax pick_and_place watch_and_plan floating_ik; do
    "$python" "$root/examples/$example.py"
done
# The race fails if the two sides' verdicts differ. Its times are not looked at.
"$python" "$root/bench/mujoco_race.py" "$tools"/lib/*/site-packages/gymnasium/envs/mujoco/assets/humanoid.xml >/dev/null
wait "$types"
