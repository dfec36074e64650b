# A toolchain file for 64-bit ARM Linux, with Debian's or Ubuntu's cross compiler. LEEWAY_SYSROOT is a folder of
# arm64 packages, as tools/aarch64-sysroot makes it; without it they are taken from the host's multiarch folders.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LEEWAY_SYSROOT)
if(LEEWAY_SYSROOT)
  set(CMAKE_FIND_ROOT_PATH ${LEEWAY_SYSROOT})
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
  # RPATH, unlike RUNPATH, also serves the dependencies' own dependencies. Installing removes it.
  set(CMAKE_BUILD_RPATH ${LEEWAY_SYSROOT}/usr/lib/aarch64-linux-gnu ${LEEWAY_SYSROOT}/lib/aarch64-linux-gnu)
  set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--disable-new-dtags)
endif()
