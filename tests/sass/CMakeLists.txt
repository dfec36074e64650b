# leeway-sass: the command, with nvcc's sm_90 machine code interpreted behind the simulator's runtime. ./dev sass builds it.
set(LEEWAY_DISASSEMBLER "" CACHE PATH "The folder of cuobjdump and nvdisasm, for leeway-sass")
# For ./dev and counts.py. It is empty in a build without CUDA.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" release "${CMAKE_CUDA_COMPILER_VERSION}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/nvcc-release "${release}")
if(NOT LEEWAY_HAS_CUDA)
  return()
endif()
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB interpreter_sources CONFIGURE_DEPENDS interpreter/*.cpp)
add_library(leeway_sass_interpreter OBJECT ${interpreter_sources})
target_link_libraries(leeway_sass_interpreter PUBLIC leeway_base)
target_include_directories(leeway_sass_interpreter PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(leeway_sass_interpreter SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
# A warp is a few of the host's vectors. Each instruction must round once, so nothing may be fused.
target_compile_options(leeway_sass_interpreter PRIVATE -O3 -march=native -fno-strict-aliasing)
set_source_files_properties(${interpreter_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(leeway_sass_interpreter PRIVATE -mprefer-vector-width=512)
endif()
target_sources(leeway_sass_interpreter INTERFACE
  $<TARGET_OBJECTS:leeway_sim_runtime>)
target_compile_definitions(leeway_sass_interpreter INTERFACE LEEWAY_SIM)

# leeway_interpret(TARGET files...): link TARGET to get the launchers of these .cu files and their kernels' listings.
# TARGET_objects is what nvcc made, alone. Each file is compiled and disassembled by itself.
function(leeway_interpret target)
  set(listings)
  add_library(${target}_objects INTERFACE)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME name)
    cmake_path(GET source STEM stem)
    set(compiled ${target}_${stem})
    add_library(${compiled} OBJECT ${source})
    target_link_libraries(${compiled} PRIVATE leeway_flags)
    # Compressed, because the GPU bundle carries these objects, and line tables make them large.
    target_compile_options(${compiled} PRIVATE ${LEEWAY_NVCC_FLAGS} -lineinfo -Xfatbin=-compress-all)
    set_target_properties(${compiled} PROPERTIES CUDA_ARCHITECTURES 90)
    target_sources(${target}_objects INTERFACE $<TARGET_OBJECTS:${compiled}>)
    set(listing ${CMAKE_CURRENT_BINARY_DIR}/${compiled}.cpp)
    add_custom_command(OUTPUT ${listing}
      COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/disassemble.py --tools ${LEEWAY_DISASSEMBLER} --source ${name}
              $<TARGET_OBJECTS:${compiled}> ${listing}
      DEPENDS disassemble.py ${compiled} $<TARGET_OBJECTS:${compiled}>
      WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMENT "Disassembling ${name}")
    list(APPEND listings ${listing})
  endforeach()
  add_library(${target}_listings OBJECT ${listings})
  target_include_directories(${target}_listings PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE ${target}_objects $<TARGET_OBJECTS:${target}_listings>)
endfunction()

leeway_interpret(leeway_sass_kernels ${LEEWAY_CUDA_SOURCES})
leeway_interpret(planted_faults checks/planted_faults.cu)
# The probes are held to the host's results bit for bit, so they keep nvcc's exact division, roots and subnormal numbers.
list(FILTER LEEWAY_NVCC_FLAGS EXCLUDE REGEX "prec-|ftz")
leeway_interpret(sass_probes checks/probes.cu)

# The library, with the interpreter as its GPU.
add_library(leeway_on_sass INTERFACE)
target_link_libraries(leeway_on_sass INTERFACE leeway_core leeway_sass_kernels leeway_sass_interpreter
  $<TARGET_OBJECTS:leeway_core> $<TARGET_OBJECTS:leeway_cuda_host> $<TARGET_OBJECTS:leeway_sass_interpreter>)

add_library(leeway_sass_summary OBJECT summary.cpp)
target_link_libraries(leeway_sass_summary PRIVATE leeway_flags)
target_include_directories(leeway_sass_summary SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

add_executable(leeway-sass-kernels list_kernels.cpp)
target_link_libraries(leeway-sass-kernels PRIVATE leeway_sass_kernels leeway_sass_interpreter)

add_executable(test_interpreter checks/interpreter.cpp)
target_link_libraries(test_interpreter PRIVATE sass_probes leeway_sass_interpreter ${CRITERION_LIBRARY})
target_include_directories(test_interpreter SYSTEM PRIVATE ${CRITERION_INCLUDE})
set_target_properties(test_interpreter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The targets above exist in any case: the GPU bundle takes nvcc's objects, and the linters need to know the files.
if(NOT LEEWAY_DISASSEMBLER)
  return()
endif()

add_executable(leeway-sass)
target_link_libraries(leeway-sass PRIVATE leeway_cli leeway_sass_summary leeway_on_sass)

# All that .ci/steps/sass.sh runs. The suites are the usual ones, linked again.
add_custom_target(sass_tests)
add_dependencies(sass_tests leeway-sass leeway-sass-kernels test_interpreter)
foreach(suite cuda joints maps queries robots sensed worlds)
  add_executable(sass_test_${suite} "$<FILTER:$<TARGET_OBJECTS:test_${suite}>,EXCLUDE,/kernels/>")
  target_link_libraries(sass_test_${suite} PRIVATE leeway_support leeway_on_sass)
  set_target_properties(sass_test_${suite} PROPERTIES
    OUTPUT_NAME test_${suite} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(sass_tests sass_test_${suite})
endforeach()
