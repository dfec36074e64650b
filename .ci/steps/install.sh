#!/usr/bin/env bash
# Other people's projects build and run outside the checkout: from a prefix that has been moved, by pkg-config,
# from the Debian package, and by FetchContent. The OMPL example is one of them.
set -euo pipefail
tools/need pkg-config dpkg-dev file libompl-dev libeigen3-dev libboost-dev
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root/tests/consumer/project" consumer
cp -r "$root/examples/ompl" ompl

# build SOURCE FOLDER [CMAKE OPTIONS...]
build() {
    cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING "${@:3}" >/dev/null
    cmake --build "$2" >"$2/log" || { cat "$2/log" && exit 1; }
}

echo "find_package"
cmake --install "$root/build" --prefix "$scratch/first" >/dev/null
mv first prefix
if grep -rIlF -e "$root/" -e "$scratch/first" prefix; then
    echo "these installed files name the checkout or the prefix" >&2 && exit 1
fi
ldd prefix/bin/leeway >loaded
grep -q "libleeway.so.0 => $scratch/prefix/" loaded
prefix/bin/leeway query prefix/share/leeway/data/{shelf.json,gripper_path.csv}
for program in prefix/bin/*; do "$program" --help >/dev/null; done
build consumer found -DCMAKE_PREFIX_PATH="$scratch/prefix"
ctest --test-dir found --output-on-failure --no-tests=error

echo "pkg-config"
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name leeway.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs leeway)
cc consumer/use.c "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir leeway)" -o by_pkg_config
./by_pkg_config

echo "OMPL"
build ompl planner -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_FLAGS=-Werror -DCMAKE_BUILD_TYPE=None
planner/plan prefix/share/leeway/data/{arm.urdf,arm.srdf,shelf.json} ompl/shelf_problems.json | tee planned
grep -q '^solved 4 of 4 ' planned

echo "Debian package"
cpack --config "$root/build/CPackConfig.cmake" -B "$scratch/deb" >/dev/null
dpkg-deb --field deb/leeway_*.deb Depends | tee depends
for package in libcjson libyaml libexpat libqhull liblzf libunistring libpng; do grep -q $package depends; done
dpkg-deb --extract deb/leeway_*.deb unpacked
unpacked/usr/bin/leeway render unpacked/usr/share/leeway/data/shelf.json --size 64x64

echo "FetchContent"
build consumer fetched -DLEEWAY_SOURCE="$root" -DLEEWAY_CUDA=OFF -DLEEWAY_INSTRUCTION_SETS="sse2;neon"
ctest --test-dir fetched --output-on-failure --no-tests=error
