#pragma once

#include "geometry/bulk.h"

struct LwVoxels {
    Bulk bulk;
    LwVoxelsDef info;
};
