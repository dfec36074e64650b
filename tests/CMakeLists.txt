find_path(CRITERION_INCLUDE criterion/criterion.h)
find_library(CRITERION_LIBRARY criterion)
if(NOT CRITERION_INCLUDE OR NOT CRITERION_LIBRARY)
  message(FATAL_ERROR "The tests need Criterion. Install it (apt install libcriterion-dev), or pass -DLEEWAY_TESTS=OFF.")
endif()

# GCC 12 for aarch64 crashes when it vectorises a loop over fmin.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-tree-vectorize>)

# The library's objects, so that tests may reach in, with the simulator as their GPU.
add_library(leeway_tested INTERFACE)
target_link_libraries(leeway_tested INTERFACE leeway_core $<TARGET_OBJECTS:leeway_core>)
if(LEEWAY_HAS_CUDA)
  add_subdirectory(sim)
  target_link_libraries(leeway_tested INTERFACE leeway_sim)
else()
  target_sources(leeway_tested INTERFACE ${PROJECT_SOURCE_DIR}/src/device/no_cuda.c)
endif()

# One program and one CTest entry for a folder's C files. leeway_suite(NAME [libraries...])
function(leeway_suite name)
  leeway_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE leeway_tested ${CRITERION_LIBRARY} ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(test_${name} SYSTEM PRIVATE ${CRITERION_INCLUDE})
  target_compile_definitions(test_${name} PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_ITEM folders sim)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
