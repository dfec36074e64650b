# Someone else's project. It takes leeway from a prefix, or from LEEWAY_SOURCE by FetchContent.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

if(LEEWAY_SOURCE)
  include(FetchContent)
  FetchContent_Declare(leeway SOURCE_DIR ${LEEWAY_SOURCE})
  FetchContent_MakeAvailable(leeway)
else()
  find_package(leeway 0.1 REQUIRED)
endif()

enable_testing()
function(consumer name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE leeway::leeway)
  target_compile_options(${name} PRIVATE -Werror ${ARGN})
  # A system header's warnings would be hidden.
  set_target_properties(${name} PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

consumer(c11 use.c -std=c11 -Wall -Wextra -pedantic)
consumer(cxx17 use.cpp -std=c++17 -Wall -Wextra -pedantic)
consumer(cxx20 use.cpp -std=c++20 -Wall -Wextra -pedantic)
add_test(NAME command COMMAND leeway::command info)
