/* Runs one checker over a tile.
 *
 * Cost and collide queries take one pass of the broad phase, out to the activation distance. A distance query has no
 * such limit to cull with, and first gets one for each sphere from seeds.c.
 */
#include "cpu/candidates.h"

static void refuse_packets(Tile *tile, const Packets *packets, PacketRange range)
{
    for (const Packet *packet = packets->items + range.first; packet < packets->items + range.end; packet++)
        EACH_BIT(lane, packet->lanes)
            ISA_NAME(reduce_bad_input)(tile, packet->first + (int)lane);
}

/* A packet that is wide beside the blocks of a large table would meet too many of them. Its spheres go one by one. */
static void take_wide_packets_apart(TileCheck *check, const TableRun *run)
{
    for (int index = run->packets.first; index < run->packets.end; index++) {
        if (float3_largest(aabb_size(packet_aabb(check->packets, index))) <= run->table.packet_extent)
            continue;
        Packet packet = check->packets->items[index];
        check->loose_count += append_bits(check->loose + check->loose_count, packet.first, packet.lanes, LW_LANES);
        check->reach_squared[index] = NO_GAP;
    }
    LW_ASSERT(check->loose_count <= TILE_SPHERES);
}

static void find_tables(TileCheck *check)
{
    Tile *tile = check->tile;
    const Packets *packets = check->packets;
    check->run_count = 0;
    for (const PacketRun *run = packets->runs; run < packets->runs + packets->run_count; run++) {
        const EnvParams *env = query_env(tile->args, tile->world, run->env);
        if (LW_UNLIKELY(!env)) {
            refuse_packets(tile, packets, run->packets);
            continue;
        }
        TableRun *found = check->runs + check->run_count;
        *found = (TableRun){obstacle_table(tile->world, env, tile->checker), run->packets};
        check->run_count += found->table.count > 0;
        if (found->table.count > FLAT_BOXES)
            take_wide_packets_apart(check, found);
    }
}

void ISA_NAME(check_tile)(Tile *tile, const Packets *packets)
{
    for (int i = 0; i < packets->bad_count; i++)
        ISA_NAME(reduce_bad_input)(tile, packets->bad[i]);

    TileCheck check;
    check.tile = tile;
    check.packets = packets;
    check.seeded = tile->args->mode == MODE_DISTANCE;
    check.candidate_count = 0;
    check.loose_count = packets->loose_count;
    if (packets->loose_count)
        memcpy(check.loose, packets->loose, (size_t)packets->loose_count * sizeof check.loose[0]);
    fill_words(check.searched_squared, bits_of_float(NO_GAP), packets->count + LW_LANES);
    fill_words(check.reach_squared, bits_of_float(probe_reach_squared(tile->args->limit)), packets->count + LW_LANES);
    find_tables(&check);

    if (check.seeded)
        ISA_NAME(reduce_seeds)(&check);
    check.pass = PASS_CULL;
    ISA_NAME(broad_phase_packets)(&check);
    if (check.loose_count)
        ISA_NAME(cull_loose_spheres)(&check);
    ISA_NAME(reduce_pairs)(tile);
}
