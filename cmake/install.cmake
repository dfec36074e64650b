# Install rules, in the components leeway_runtime and leeway_development.
include(${CMAKE_CURRENT_LIST_DIR}/png.cmake)

# A wheel lays its files out itself, and a parent project chooses.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(install_by_default ON)
else()
  set(install_by_default OFF)
endif()
option(LEEWAY_INSTALL "Add leeway's install rules" ${install_by_default})
if(NOT LEEWAY_INSTALL)
  return()
endif()

# Every path is relative to the file that holds it, so that the prefix can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(LEEWAY_COMMAND_RPATH "$ORIGIN/${bin_to_lib}")
set_property(TARGET leeway_command APPEND PROPERTY INSTALL_RPATH ${LEEWAY_COMMAND_RPATH})

install(TARGETS leeway leeway_command EXPORT leeway
        RUNTIME COMPONENT leeway_runtime
        LIBRARY COMPONENT leeway_runtime NAMELINK_COMPONENT leeway_development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/leeway TYPE INCLUDE COMPONENT leeway_development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/leeway/data
        COMPONENT leeway_runtime OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT leeway_runtime OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT leeway_runtime OPTIONAL)

# The API only ever grows, so any later version will do.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(leeway-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT leeway NAMESPACE leeway:: FILE leeway-targets.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/leeway COMPONENT leeway_development)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/leeway-config.cmake ${PROJECT_BINARY_DIR}/leeway-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/leeway COMPONENT leeway_development)

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/leeway.pc.in leeway.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/leeway.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT leeway_development)

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/deb.cmake)
endif()
