# The peers that need other libraries. All but FCL, which comes compiled, are built for this very processor.
enable_language(CXX)
find_package(embree REQUIRED)
find_package(fcl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(LEEWAY_NANOFLANN_INCLUDE nanoflann.hpp REQUIRED)

target_sources(leeway-bench PRIVATE peers/embree.cpp peers/fcl.cpp peers/nanoflann.cpp)
target_include_directories(leeway-bench SYSTEM PRIVATE ${LEEWAY_NANOFLANN_INCLUDE})
target_link_libraries(leeway-bench PRIVATE embree fcl Eigen3::Eigen)
target_compile_definitions(leeway-bench PRIVATE BENCH_PEERS)
# Eigen's alignment follows the instruction set, and must stay what the FCL library was built with.
target_compile_definitions(leeway-bench PRIVATE EIGEN_MAX_ALIGN_BYTES=16 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
set_source_files_properties(peers/plain.c peers/embree.cpp peers/nanoflann.cpp PROPERTIES COMPILE_OPTIONS -march=native)

# Pinocchio and coal come compiled too. Their own CMake packages need every build dependency, so they are not used.
if(LEEWAY_PINOCCHIO_PREFIX)
  target_sources(leeway-bench PRIVATE peers/pinocchio.cpp)
  target_compile_definitions(leeway-bench PRIVATE BENCH_PINOCCHIO)
  set(pinocchio_macros BOOST_MPL_LIMIT_LIST_SIZE=30 BOOST_MPL_LIMIT_VECTOR_SIZE=30 BOOST_MPL_CFG_NO_PREPROCESSED_HEADERS
    BOOST_FUSION_INVOKE_MAX_ARITY=12 PINOCCHIO_ENABLE_TEMPLATE_INSTANTIATION PINOCCHIO_WITH_COLLISION)
  set(pinocchio_headers -isystem${LEEWAY_PINOCCHIO_PREFIX}/include)
  set_source_files_properties(peers/pinocchio.cpp PROPERTIES COMPILE_DEFINITIONS "${pinocchio_macros}"
    COMPILE_OPTIONS "${pinocchio_headers};${pinocchio_headers}/urdfdom_headers;-fvisibility=default")
  foreach(library pinocchio_default pinocchio_collision pinocchio_parsers coal)
    target_link_libraries(leeway-bench PRIVATE ${LEEWAY_PINOCCHIO_PREFIX}/lib/lib${library}.so)
  endforeach()
endif()

if(LEEWAY_VAMP_SOURCE)
  find_path(LEEWAY_PDQSORT_INCLUDE pdqsort.h REQUIRED)
  set(vamp_sources peers/vamp_cloud.cpp peers/vamp_robot.cpp)
  target_sources(leeway-bench PRIVATE ${vamp_sources})
  # VAMP's planner includes three headers of nigh, which its source package lacks. peers/nearest.hpp stands in for them.
  foreach(header nigh_forward lp_space kdtree_batch)
    file(CONFIGURE OUTPUT stand_ins/nigh/${header}.hpp CONTENT "#include \"peers/nearest.hpp\"\n")
  endforeach()
  target_include_directories(leeway-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
  target_include_directories(leeway-bench SYSTEM PRIVATE ${LEEWAY_VAMP_SOURCE}/src/impl ${LEEWAY_PDQSORT_INCLUDE})
  target_compile_definitions(leeway-bench PRIVATE BENCH_VAMP)
  # The flags of VAMP's own release build.
  set_source_files_properties(${vamp_sources} PROPERTIES COMPILE_OPTIONS
    "-march=native;-mavx2;-fno-signed-zeros;-fno-rounding-math;-fassociative-math;-Wno-ignored-attributes")
endif()
