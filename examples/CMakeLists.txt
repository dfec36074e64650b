# Each example is also a test, run from the repository's root as a reader would run it.
function(leeway_example name source)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE leeway::leeway)
  target_compile_options(example_${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${LEEWAY_WERROR}>:-Werror>)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_test(NAME example_${name} COMMAND example_${name} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

leeway_example(first first.c)
leeway_example(plan plan.c)
target_link_libraries(example_plan PRIVATE m)
