# find_package(leeway) gives the library, leeway::leeway, and the program, leeway::command.
include("${CMAKE_CURRENT_LIST_DIR}/leeway-targets.cmake")
