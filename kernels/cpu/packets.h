/* Packets: the spheres of one vector that share an environment. A robot's neighbouring spheres lie close together, so
 * the broad phase tests one AABB around a packet in place of each sphere. */
#pragma once

#include "cpu/tile.h"

/* A vector across the end of a batch entry makes two packets. */
enum { TILE_VECTORS = TILE_SPHERES / LW_LANES, MOST_PACKETS = 2 * TILE_VECTORS };

typedef struct Packet {
    uint16_t first; /* the sphere in lane 0 */
    uint16_t lanes; /* a bit for each member */
} Packet;

static_assert(TILE_ROOM <= UINT16_MAX && LW_LANES <= 16, "a Packet's fields hold a sphere and a vector's lanes");

/* The packets from `first` to before `end`. */
typedef struct PacketRange {
    int first, end;
} PacketRange;

/* Consecutive packets in one environment. */
typedef struct PacketRun {
    int32_t env;
    PacketRange packets;
} PacketRun;

typedef struct Packets {
    /* For each sphere, a ball around its centre's move (`spread` is its radius), and the sphere's own radius, which is
     * minus infinity if the sphere is off or bad. */
    LW_ALIGN(64) float x[TILE_ROOM];
    float y[TILE_ROOM], z[TILE_ROOM], spread[TILE_ROOM], radius[TILE_ROOM];

    int count, run_count, loose_count, bad_count;
    Quad lows[MOST_PACKETS + LW_LANES], highs[MOST_PACKETS + LW_LANES]; /* the corners of each packet's AABB */
    Packet items[MOST_PACKETS];
    PacketRun runs[MOST_PACKETS];
    int32_t loose[TILE_ROOM]; /* the spheres that are in no packet, since their vector has too many environments */
    int32_t bad[TILE_ROOM];   /* those with a NaN or an infinity */
} Packets;

void ISA_NAME(load_packets)(const Tile *tile, Packets *packets);

/* Runs `tile->checker` over the whole tile. */
void ISA_NAME(check_tile)(Tile *tile, const Packets *packets);

LW_INLINE Vec3 packet_centres(const Packets *packets, Packet packet)
{
    return vec3(lanes_load(packets->x + packet.first), lanes_load(packets->y + packet.first),
                lanes_load(packets->z + packet.first));
}

LW_INLINE Lanes packet_radii(const Packets *packets, Packet packet)
{
    return lanes_load(packets->radius + packet.first);
}

LW_INLINE Lanes packet_spreads(const Tile *tile, const Packets *packets, Packet packet)
{
    return tile->swept ? lanes_load(packets->spread + packet.first) : lanes_of(0.0f);
}

LW_INLINE Aabb aabb_of_quads(Quad low, Quad high)
{
    return (Aabb){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

LW_INLINE Aabb packet_aabb(const Packets *packets, int packet)
{
    return aabb_of_quads(packets->lows[packet], packets->highs[packet]);
}
