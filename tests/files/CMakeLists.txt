leeway_suite(files)
add_dependencies(test_files leeway_command)

# A locale with a decimal comma, from a definition of our own, so that none needs to be installed.
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/locales/comma/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/locales
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/make_locale.sh ${PROJECT_BINARY_DIR}/locales
  DEPENDS make_locale.sh)
target_sources(test_files PRIVATE ${PROJECT_BINARY_DIR}/locales/comma/LC_NUMERIC)
