/* The files that `leeway fuse` takes its frames from: arrays of depth images or of scans, and 16-bit PNG images. */
#pragma once

#include "cli/input.h"

typedef struct FrameFile {
    Input input;      /* of a PNG, only the name and an array that describes `pixels` */
    uint16_t *pixels; /* of a PNG, big-endian */
    int64_t frames, rows, columns;
} FrameFile;

/* The caller closes the file, even after a failure. A frame of `scans` is [points, 3 or more]. */
LwStatus frame_file_open(const char *path, bool scans, FrameFile *file, LwError *error);
void frame_file_close(FrameFile *file);
