# The library with the simulator as its GPU, for tests/python/test_streams.py to load.
add_library(leeway_simulated MODULE runtime.c)
target_link_libraries(leeway_simulated PRIVATE leeway_tested)
add_dependencies(leeway_simulated leeway_xla)
add_custom_command(TARGET leeway_simulated POST_BUILD # the package looks for it beside its library
                   COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:leeway_xla> ${PROJECT_BINARY_DIR}/tests/libleeway_xla.so)
set_target_properties(leeway_simulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
