/* What nvcc's host code calls to announce its kernels and to launch them. The rest of CUDA's runtime is the
 * simulator's. */
#include "warp.h"

#include "sim/runtime.h"

using Stubs = std::map<const void *, const char *>; /* the kernels' mangled names, by their host addresses */

sass::Kernel &sass::kernel_of_stub(const void *stub)
{
    auto found = sim::forever<Stubs>().find(stub);
    if (found == sim::forever<Stubs>().end())
        sim::fault("%p is not a kernel", stub);
    return kernel_named(found->second);
}

/* A kernel has one argument, as on the simulator. */
cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                             cudaStream_t stream)
{
    const sass::Listing *listing;
    {
        /* Only here is it known how much static shared memory the kernel has, and what its launch bounds are. */
        sim::Call call("cudaLaunchKernel", true);
        listing = sass::kernel_of_stub(stub).listing;
        size_t own = sass::static_shared_bytes(*listing);
        size_t allowed = sim::allowed_dynamic_shared(stub, sim::DEFAULT_SHARED_BYTES - own);
        if (shared_bytes > allowed || own + allowed > sim::MOST_SHARED_BYTES)
            return sim::forbid(cudaErrorInvalidValue,
                               "static and dynamic shared memory together are more than is allowed");
        constexpr unsigned REGISTER_FILE = 65536;
        if (block.x > listing->most_threads || block.x * listing->registers > REGISTER_FILE)
            return sim::forbid(cudaErrorLaunchOutOfResources,
                               "the block is too large for the kernel's launch bounds or registers");
    }
    auto function = reinterpret_cast<void (*)()>(const_cast<void *>(stub));
    return sim::launch({nullptr, function, listing->argument_bytes}, grid, block, args[0], shared_bytes, stream);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
extern "C" {

void **__cudaRegisterFatBinary(void *binary)
{
    return static_cast<void **>(binary);
}

void __cudaRegisterFunction(void **, const char *stub, char *, const char *name, int, uint3 *, uint3 *, dim3 *, dim3 *,
                            int *)
{
    sim::forever<Stubs>()[stub] = name;
}

void __cudaRegisterVar()
{
}
void __cudaRegisterFatBinaryEnd()
{
}
void __cudaUnregisterFatBinary()
{
}
void __cudaInitModule()
{
}

/* The stubs refer to these, but run only for a launch with <<< >>>. */
void __cudaPopCallConfiguration()
{
    sim::fault("launch kernels with cudaLaunchKernel");
}
void __cudaGetKernel() __attribute__((alias("__cudaPopCallConfiguration")));
void __cudaLaunchKernel() __attribute__((alias("__cudaPopCallConfiguration")));

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
