option(LEEWAY_BENCH_PEERS "Build Embree, FCL and nanoflann into leeway-bench" OFF)
set(LEEWAY_VAMP_SOURCE "" CACHE PATH "With the peers: the unpacked source package of vamp-planner")
set(LEEWAY_PINOCCHIO_PREFIX "" CACHE PATH "With the peers: the folder cmeel.prefix of PyPI's pin")

# Whoever links this also links the library, real or simulated.
leeway_sources(workload_sources workloads)
add_library(leeway_workloads STATIC ${workload_sources})
target_include_directories(leeway_workloads PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(leeway_workloads PUBLIC leeway_base)

leeway_sources(program_sources program)
add_executable(leeway-bench ${program_sources} peers/obstacles.c peers/plain.c)
target_link_libraries(leeway-bench PRIVATE leeway_workloads leeway)
add_library(planted_slowdown MODULE planted_slowdown.c)
target_link_libraries(planted_slowdown PRIVATE leeway_flags ${CMAKE_DL_LIBS})
set_target_properties(planted_slowdown PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(leeway-bench planted_slowdown)

if(LEEWAY_BENCH_PEERS)
  include(peers/peers.cmake)
endif()

if(LEEWAY_HAS_CUDA AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gpu/CMakeLists.txt)
  add_subdirectory(gpu)
endif()
