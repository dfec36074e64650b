/* Where a Table's arrays are. */
#pragma once

#include "layout/world_params.h"

LW_INLINE const AabbBlock *table_blocks(const EnvParams *env, Table table)
{
    return AT_OFFSET(const AabbBlock, env, table.blocks);
}

LW_INLINE const ObstacleProxy *table_proxies(const EnvParams *env, Table table)
{
    return AT_OFFSET(const ObstacleProxy, env, table.proxies);
}
