# The parsers as fuzzing targets. Any compiler builds the replay of inputs/; ./run builds the fuzzer with clang.
add_library(fuzz_targets OBJECT
  targets.c table_target.c ${PROJECT_SOURCE_DIR}/src/cli/table.c ${PROJECT_SOURCE_DIR}/src/cli/cells.c)
target_link_libraries(fuzz_targets PUBLIC leeway_flags leeway_dependencies)
target_compile_definitions(fuzz_targets PUBLIC INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_link_options(fuzz_targets INTERFACE LINKER:--wrap=find_file,--wrap=file_open)

add_executable(test_fuzz replay.c)
target_link_libraries(test_fuzz PRIVATE fuzz_targets leeway_tested ${CRITERION_LIBRARY})
target_include_directories(test_fuzz SYSTEM PRIVATE ${CRITERION_INCLUDE})
set_target_properties(test_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME fuzz COMMAND test_fuzz)

add_library(fuzz_entry OBJECT fuzzer.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(LEEWAY_SANITIZE MATCHES fuzzer-no-link)
  add_executable(leeway-fuzz)
  target_link_libraries(leeway-fuzz PRIVATE fuzz_entry fuzz_targets leeway_tested)
  target_link_options(leeway-fuzz PRIVATE -fsanitize=fuzzer)
endif()
