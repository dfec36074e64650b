# A project of its own, so that leeway's build needs neither OMPL nor C++. docs/examples.md says how to build it.
cmake_minimum_required(VERSION 3.22)
project(leeway_ompl CXX)
set(CMAKE_CXX_STANDARD 17)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(leeway REQUIRED)
find_package(ompl REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

add_executable(plan plan.cpp)
target_compile_options(plan PRIVATE -Wall -Wextra)
target_link_libraries(plan PRIVATE leeway::leeway ${CJSON_LIBRARY})
if(TARGET ompl::ompl)
  target_link_libraries(plan PRIVATE ompl::ompl)
else()
  # The rest of an older OMPL's list is what it links itself, which Debian's package does not install.
  list(GET OMPL_LIBRARIES 0 ompl_library)
  target_link_libraries(plan PRIVATE ${ompl_library})
  target_include_directories(plan SYSTEM PRIVATE ${OMPL_INCLUDE_DIRS})
endif()
