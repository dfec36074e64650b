/* Every device under test, and what a caller does with a device's own memory. */
#pragma once

#include "support/basics.h"

/* Each instruction set that the machine has, and a GPU, real or simulated, if there is one:
 *     for (Devices on = {0}; next_device(&on);) */
typedef struct Devices {
    LwDevice *device;
    const char *name;
    int tried;
} Devices;

bool next_device(Devices *on);
/* For slow tests of what no instruction set changes: the best CPU, and the GPU. */
bool next_back_end(Devices *on);
LwDevice *cpu_with_threads(int threads);

/* LW_MEMORY_DEVICE, which lasts until the test ends. */
void *device_array(const LwDevice *device, const void *from, size_t bytes);
void device_wait(const LwDevice *device);
/* In either direction, after the device has finished its work. */
void device_transfer(const LwDevice *device, void *to, const void *from, size_t bytes);

/* On a GPU, a captured graph. On the CPU, the work is simply done again. */
typedef void Work(void *context, void *stream);
typedef struct Replay {
    Work *work;
    void *context, *stream, *graph;
} Replay;

Replay replay_record(const LwDevice *device, Work *work, void *context);
void replay_run(const Replay *replay);
void replay_release(Replay *replay);
