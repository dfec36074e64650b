# What tools/gpu-bundle packs, in tests/bundle_gpu and tests/bundle_sim of the build folder.
set(LEEWAY_BUNDLE_ARCHITECTURES 90 CACHE STRING "As CMAKE_CUDA_ARCHITECTURES, for ./dev gpu-bundle")
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(bundle_gpu)
add_custom_target(bundle_sim)

# bundled(KIND TARGET NAME)
function(bundled kind target name)
  set(folder ${PROJECT_BINARY_DIR}/tests/bundle_${kind})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(bundle_${kind} ${target})
endfunction()

# bundled_library(KIND TARGET NAME [libraries...]): the whole library, with this GPU behind it.
function(bundled_library kind target name)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE leeway_core ${ARGN})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map LINKER:--as-needed LINKER:-Bsymbolic)
  set_target_properties(${target} PROPERTIES SOVERSION 0)
  if(kind STREQUAL gpu)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  endif()
  bundled(${kind} ${target} ${name})
endfunction()

# bundled_kernels(TARGET [nvcc's options...])
function(bundled_kernels target)
  add_library(${target} OBJECT ${LEEWAY_CUDA_SOURCES})
  target_link_libraries(${target} PRIVATE leeway_flags)
  target_compile_options(${target} PRIVATE ${LEEWAY_NVCC_FLAGS} -Xfatbin=-compress-all ${ARGN})
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${LEEWAY_BUNDLE_ARCHITECTURES}")
endfunction()

leeway_sources(host_sources ${PROJECT_SOURCE_DIR}/src/device/cuda)
add_library(bundled_cuda_host OBJECT ${host_sources})
target_link_libraries(bundled_cuda_host PUBLIC leeway_flags CUDA::cudart_static)
list(JOIN LEEWAY_BUNDLE_ARCHITECTURES " " architectures)
target_compile_definitions(bundled_cuda_host PRIVATE LW_GPU_ARCHITECTURES="${architectures}")

# With -lineinfo, so that the sanitizers and the profiler name source lines. For sm_90 these are the very objects whose
# machine code tests/sass interprets.
if(LEEWAY_BUNDLE_ARCHITECTURES STREQUAL "90")
  set(kernels leeway_sass_kernels_objects)
else()
  set(kernels bundled_kernels_with_lines)
  bundled_kernels(${kernels} -lineinfo)
endif()
bundled_library(gpu leeway_bundled leeway bundled_cuda_host ${kernels})
bundled_library(sim leeway_bundled_sim leeway leeway_sim)
# With plain loads in place of lw_ldg. The benchmark opens it beside the real one.
bundled_kernels(bundled_kernels_without_ldg -DLW_LDG_OFF)
bundled_library(gpu leeway_bundled_without_ldg leeway-ldg-off bundled_cuda_host bundled_kernels_without_ldg)

add_executable(bundled_command)
target_link_libraries(bundled_command PRIVATE leeway_cli leeway_bundled)
set_target_properties(bundled_command PROPERTIES LINKER_LANGUAGE C)
bundled(gpu bundled_command leeway)

# The suites that use only the public API, compiled to find data/ in the working folder. Each is linked twice: to
# libleeway.so with a CUDA runtime of its own, as an application would be, and to the simulator.
function(portable_objects target folder)
  leeway_sources(sources ${PROJECT_SOURCE_DIR}/tests/${folder})
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE leeway_flags)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${target} SYSTEM PRIVATE ${CRITERION_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE WITH_CUDA SOURCE_DIR="." BUILD_DIR=".")
  target_compile_options(${target} PRIVATE -O1)
endfunction()

function(portable_suite name)
  portable_objects(portable_${name} ${name})
  set(gpu_libraries leeway_bundled leeway_base CUDA::cudart_static)
  set(sim_libraries leeway_tested)
  foreach(kind gpu sim)
    add_executable(${kind}_test_${name})
    target_link_libraries(${kind}_test_${name} PRIVATE portable_${name} ${ARGN} ${${kind}_libraries} ${CRITERION_LIBRARY})
    bundled(${kind} ${kind}_test_${name} test_${name})
  endforeach()
endfunction()

portable_suite(cuda)
portable_objects(portable_support support)
foreach(name queries sensed robots joints worlds maps)
  portable_suite(${name} portable_support)
endforeach()
