add_test(NAME cuda_architectures COMMAND ${CMAKE_COMMAND}
  -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/fake -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)
if(NOT LEEWAY_HAS_CUDA)
  return()
endif()
leeway_suite(cuda)
add_subdirectory(simulator)
add_subdirectory(gates)
add_subdirectory(bundle)
