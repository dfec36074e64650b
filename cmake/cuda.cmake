# Sets LEEWAY_HAS_CUDA, and chooses the architectures.
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)

set(LEEWAY_HAS_CUDA OFF)
if(LEEWAY_CUDA STREQUAL "AUTO" OR LEEWAY_CUDA)
  find_program(LEEWAY_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND LEEWAY_NVCC AND NOT CMAKE_CROSSCOMPILING)
    set(CMAKE_CUDA_COMPILER ${LEEWAY_NVCC} CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    set(LEEWAY_HAS_CUDA ON)
  elseif(NOT LEEWAY_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "LEEWAY_CUDA is on, but nvcc was not found. Put it on PATH or set CUDA_HOME.")
  endif()
endif()
if(NOT LEEWAY_HAS_CUDA)
  message(STATUS "leeway: building without CUDA")
  return()
endif()

# CMake caches its own default if the variable is unset, which would then look like the user's choice.
leeway_choose_architectures(CMAKE_CUDA_ARCHITECTURES)
enable_language(CXX)
enable_language(CUDA)
find_package(CUDAToolkit 12.0 REQUIRED)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
message(STATUS "leeway: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

# Square roots and divisions are the hardware's own, good to 2 ulp, in place of subroutines that round exactly and cost
# ten times the instructions. NaN and infinity keep their meaning. The host flags keep libstdc++ out of the library.
set(LEEWAY_NVCC_FLAGS -prec-sqrt=false -prec-div=false -ftz=true
                      -Xcompiler=-fno-exceptions,-fno-rtti,-fno-threadsafe-statics,-fvisibility=hidden)
