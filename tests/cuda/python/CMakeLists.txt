# The library with the simulator as its GPU, for tests/python/test_streams.py to load.
add_library(leeway_simulated MODULE runtime.c)
target_link_libraries(leeway_simulated PRIVATE leeway_tested)
set_target_properties(leeway_simulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
