/* leeway-sass-kernels: a line for each of the library's kernels. It fails if the interpreter does not know one of their
 * instructions, even one that no test executes. */
#include "interpreter/warp.h"

#include <stdio.h>

int main()
{
    for (const sass::Listing *listing : sass::listings()) {
        sass::Kernel &kernel = sass::kernel_named(listing->name);
        for (sass::Instruction &op : kernel.code)
            sass::decode(op);
        printf("%s\t%s\t%zu instructions\t%u registers\t%u bytes of stack\t%u bytes of static shared memory\n",
               kernel.name.c_str(), listing->file, kernel.code.size(), listing->registers, listing->stack_bytes,
               sass::static_shared_bytes(*listing));
    }
}
