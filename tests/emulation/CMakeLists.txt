if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES "qemu-aarch64")
  target_sources(leeway_tested INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/exec.c)
  target_compile_definitions(leeway_tested INTERFACE EMULATED)
endif()
