leeway_simulate(planted_kernels planted.cu)
leeway_suite(simulator planted_kernels)
