# What the suites share. It uses only the public API, and is linked to whichever library and GPU a suite has.
leeway_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(leeway_support STATIC ${sources})
target_link_libraries(leeway_support PUBLIC ${CRITERION_LIBRARY} m PRIVATE leeway_flags)
target_include_directories(leeway_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(leeway_support SYSTEM PUBLIC ${CRITERION_INCLUDE})
target_compile_definitions(leeway_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(LEEWAY_HAS_CUDA)
  target_compile_definitions(leeway_support PRIVATE WITH_CUDA)
  target_include_directories(leeway_support SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# The tests of threads, without Criterion.
if(LEEWAY_SANITIZE MATCHES thread)
  add_executable(test_races ${sources} plain/main.c ../api/threads.c ../robots/threads.c ../robots/test_robot.c
                            ../robots/brute_force.c ../robots/test_rules.c ../api/live_edits.c ../maps/threads.c)
  target_link_libraries(test_races PRIVATE leeway_tested)
  target_include_directories(test_races PRIVATE plain ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_races PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()
