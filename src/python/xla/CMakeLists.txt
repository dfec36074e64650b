# The handler through which JAX calls the library. The Python package looks for it beside the library, and gives it the
# library's functions, so it links to nothing of leeway's or of XLA's.
find_package(Threads REQUIRED)
add_library(leeway_xla MODULE handler.c plan.c)
target_link_libraries(leeway_xla PRIVATE leeway_flags Threads::Threads)
add_dependencies(leeway leeway_xla)
