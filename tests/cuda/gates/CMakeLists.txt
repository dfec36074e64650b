# The gates read the PTX that the library's own build leaves behind, so nothing is compiled twice.
function(keep_ptx target folder)
  file(MAKE_DIRECTORY ${folder})
  target_compile_options(${target} PRIVATE --keep --keep-dir=${folder})
endfunction()

add_library(planted_violations OBJECT planted.cu)
target_link_libraries(planted_violations PRIVATE leeway_flags)
keep_ptx(planted_violations ${CMAKE_CURRENT_BINARY_DIR}/ptx)
keep_ptx(leeway_cuda_kernels ${PROJECT_BINARY_DIR}/ptx)

set(gates python3 ${PROJECT_SOURCE_DIR}/tools/ptx_gates.py)
# The library's spills are left to .ci/steps/sass.sh, which has machine code at hand.
add_test(NAME ptx_gates COMMAND ${gates} --ptx ${PROJECT_BINARY_DIR}/ptx ${LEEWAY_CUDA_SOURCES})
add_test(NAME ptx_gates_planted COMMAND ${gates} --ptx ${CMAKE_CURRENT_BINARY_DIR}/ptx
  --ptxas ${CUDAToolkit_BIN_DIR}/ptxas --planted planted.cu)
