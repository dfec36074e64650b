#!/usr/bin/env bash
# Holds the MJCF reader to MuJoCo itself, on random models and on Gymnasium's robots. Nothing is timed.
set -euo pipefail
tools/need python3 python3-venv
tools=${XDG_CACHE_HOME:-$HOME/.cache}/leeway/mujoco-$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install -q --no-compile 'mujoco==4.2.*' 'gymnasium==1.4.*' pytest

export PYTHONPATH=$PWD/src/python LEEWAY_LIBRARY=$PWD/build/libleeway.so
"$tools/bin/python" -m pytest -q -p no:cacheprovider tests/mujoco
# The race fails if the two sides' verdicts differ.
"$tools/bin/python" bench/mujoco_race.py "$tools"/lib/*/site-packages/gymnasium/envs/mujoco/assets/humanoid.xml >/dev/null
