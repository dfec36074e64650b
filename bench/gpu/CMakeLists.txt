# The GPU benchmark. Only tools/gpu-bundle builds it.
leeway_sources(sources .)

add_executable(leeway-gpu-bench EXCLUDE_FROM_ALL ${sources} baseline.cu)
target_link_libraries(leeway-gpu-bench PRIVATE leeway_workloads leeway CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_options(leeway-gpu-bench PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${LEEWAY_NVCC_FLAGS}>")
set_target_properties(leeway-gpu-bench PROPERTIES LINKER_LANGUAGE C)

# The library again, with plain loads in place of lw_ldg. The benchmark opens it beside the real one.
add_library(leeway-ldg-off MODULE EXCLUDE_FROM_ALL ${LEEWAY_CUDA_SOURCES})
target_link_libraries(leeway-ldg-off PRIVATE leeway_core leeway_cuda_host CUDA::cudart_static)
target_compile_definitions(leeway-ldg-off PRIVATE LW_LDG_OFF)
target_compile_options(leeway-ldg-off PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${LEEWAY_NVCC_FLAGS}>")
target_link_options(leeway-ldg-off PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map LINKER:--as-needed LINKER:-Bsymbolic)
set_target_properties(leeway-ldg-off PROPERTIES LINKER_LANGUAGE C)

if(TARGET leeway_sim)
  leeway_simulate(simulated_baseline baseline.cu)
  set_target_properties(simulated_baseline PROPERTIES EXCLUDE_FROM_ALL ON)
  add_executable(leeway-gpu-bench-sim EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(leeway-gpu-bench-sim PRIVATE leeway_workloads leeway_core leeway_sim simulated_baseline)
endif()
