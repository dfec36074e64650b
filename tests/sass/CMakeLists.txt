# leeway-sass: the command, with nvcc's sm_90 machine code interpreted behind the simulator's runtime. ./dev sass builds it.
set(LEEWAY_DISASSEMBLER "" CACHE PATH "The folder of cuobjdump and nvdisasm, for leeway-sass")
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
function(leeway_interpret target)
  set(listings)
  set(objects)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME name)
    cmake_path(GET source STEM stem)
    set(compiled ${target}_${stem})
    add_library(${compiled} OBJECT ${source})
    target_link_libraries(${compiled} PRIVATE leeway_flags)
    target_compile_options(${compiled} PRIVATE ${LEEWAY_NVCC_FLAGS} -lineinfo)
    set_target_properties(${compiled} PROPERTIES CUDA_ARCHITECTURES 90)
    set(listing ${CMAKE_CURRENT_BINARY_DIR}/${compiled}.cpp)
    add_custom_command(OUTPUT ${listing}
      COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/disassemble.py --tools ${LEEWAY_DISASSEMBLER} --source ${name}
              $<TARGET_OBJECTS:${compiled}> ${listing}
      DEPENDS disassemble.py ${compiled} $<TARGET_OBJECTS:${compiled}>
      WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMENT "Disassembling ${name}")
    list(APPEND listings ${listing})
    list(APPEND objects $<TARGET_OBJECTS:${compiled}>)
  endforeach()
  add_library(${target} OBJECT ${listings})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_sources(${target} INTERFACE ${objects})
endfunction()

add_library(leeway_sass_summary OBJECT summary.cpp)
target_link_libraries(leeway_sass_summary PRIVATE leeway_flags)

# Up to here the targets are defined in any case, so that the linters know how to read their files.
if(NOT LEEWAY_DISASSEMBLER)
  return()
endif()

leeway_interpret(leeway_sass_kernels ${LEEWAY_CUDA_SOURCES})

add_executable(leeway-sass)
target_link_libraries(leeway-sass PRIVATE
  leeway_cli leeway_core leeway_cuda_host leeway_sass_kernels leeway_sass_interpreter leeway_sass_summary)
