# The wheel holds the library, the command and JAX's handler beside the Python files. It cannot hold links, so the
# library is installed under its soname alone.
set_target_properties(leeway PROPERTIES VERSION 0)
set_target_properties(leeway_command PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS leeway leeway_command leeway_xla
        LIBRARY DESTINATION leeway/native COMPONENT leeway_python NAMELINK_SKIP
        RUNTIME DESTINATION leeway/native COMPONENT leeway_python)
