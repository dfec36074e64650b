# The CUDA simulator. Linking leeway_sim gives a program the CUDA back end, with no GPU behind it.

# nvcc fuses multiplications and additions, so do the same where this machine can.
set(kernel_flags -O2 -Wno-unknown-pragmas -fno-strict-aliasing -fno-exceptions)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_CROSSCOMPILING AND EXISTS /proc/cpuinfo)
  file(STRINGS /proc/cpuinfo has_fma REGEX "^flags.* fma " LIMIT_COUNT 1)
  if(has_fma)
    list(APPEND kernel_flags -mfma)
  endif()
endif()
# ThreadSanitizer cannot follow fibers. It still sees the lock that every call takes.
if(LEEWAY_SANITIZE MATCHES thread)
  set(no_tsan -fno-sanitize=thread)
endif()

# What the host's C++ compiler needs to build .cu files for the simulator.
add_library(leeway_sim_language INTERFACE)
target_link_libraries(leeway_sim_language INTERFACE leeway_flags)
target_include_directories(leeway_sim_language SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(leeway_sim_language INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${kernel_flags};${no_tsan};-include${CMAKE_CURRENT_SOURCE_DIR}/cuda_language.h>")

# leeway_simulate(TARGET files...): an object library of .cu files, unchanged, as the simulator's kernels.
function(leeway_simulate target)
  set(wrappers)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}/${stem}.cpp)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
    list(APPEND wrappers ${wrapper})
  endforeach()
  add_library(${target} OBJECT ${wrappers})
  target_link_libraries(${target} PRIVATE leeway_sim_language)
endfunction()

leeway_simulate(leeway_sim_kernels ${LEEWAY_CUDA_SOURCES})

# The fibers run the kernels. They are apart from the rest of the runtime, since tests/sass puts an interpreter there.
file(GLOB runtime_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "/fibers\\.cpp$")
add_library(leeway_sim_runtime OBJECT ${runtime_sources})
add_library(leeway_sim_fibers OBJECT fibers.cpp)
foreach(target leeway_sim_runtime leeway_sim_fibers)
  target_link_libraries(${target} PRIVATE leeway_flags)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -O2 ${no_tsan})
endforeach()

add_library(leeway_sim STATIC $<TARGET_OBJECTS:leeway_cuda_host> $<TARGET_OBJECTS:leeway_sim_kernels>
                              $<TARGET_OBJECTS:leeway_sim_runtime> $<TARGET_OBJECTS:leeway_sim_fibers>)
set_target_properties(leeway_sim PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(leeway_sim PUBLIC leeway_base)
target_compile_definitions(leeway_sim INTERFACE LEEWAY_SIM)
target_include_directories(leeway_sim INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(leeway_sim SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

add_executable(leeway-sim)
target_link_libraries(leeway-sim PRIVATE leeway_cli leeway_core leeway_sim)
