leeway_suite(api leeway_support)

add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CMAKE_NM} $<TARGET_FILE:leeway>
                              ${PROJECT_SOURCE_DIR}/include/leeway)

set(ldg_test ${CMAKE_CURRENT_SOURCE_DIR}/ldg_refuses_state.sh ${PROJECT_SOURCE_DIR}/kernels)
add_test(NAME ldg_c COMMAND ${ldg_test} ${CMAKE_C_COMPILER} -x c -std=c11 -fsyntax-only)
if(LEEWAY_HAS_CUDA)
  add_test(NAME ldg_cuda COMMAND ${ldg_test} ${CMAKE_CUDA_COMPILER} -x cu -ptx -o ldg_cuda.ptx)
endif()
