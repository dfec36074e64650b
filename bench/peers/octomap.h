/* OctoMap, with dynamicEDT3D's distance map over the footage's grid. */
#pragma once

#include "workloads/footage.h"

LW_BEGIN_C

/* The frames become point clouds here, which is not timed. */
void *octomap_peer_create(const Footage *footage);
/* Inserts every frame, and brings the distance map up to date after each. */
void octomap_peer_run(void *peer);
/* The share of the last frame's points in the grid at which the distance map is within a cell of zero. */
double octomap_peer_share_seen(const void *peer);
void octomap_peer_release(void *peer);

LW_END_C
