/* Takes a tile's contacts into each sphere's list; see reduce/nearest.h. */
#include "cpu/tile.h"
#include "reduce/nearest.h"

void ISA_NAME(contacts_start)(const Tile *tile)
{
    const ContactOutput out = tile->args->contacts;
    memset(out.count + tile->first, 0, (size_t)tile->count * sizeof(int32_t));
    BlankRows rows = unused_rows(tile->first * out.capacity, (uint32_t)(tile->count * out.capacity), tile->args->limit);
    store_blank_rows(&out, rows, 0, 0, 1);
}

void ISA_NAME(contacts_insert)(const Tile *tile)
{
    for (int pair = 0; pair < tile->pair_count; pair++) {
        ptrdiff_t index = tile->pair_spheres[pair];
        if (!(tile->distances[pair] < tile->limits[index]))
            continue;
        const float *sphere = tile->args->rows + 4 * (tile->first + index);
        insert_sphere_contact(&tile->args->contacts, tile->first + index,
                              (Float4){sphere[0], sphere[1], sphere[2], sphere[3]}, tile->distances[pair],
                              float3_of(tile->gradients[0][pair], tile->gradients[1][pair], tile->gradients[2][pair]),
                              lw_ldg(&proxy_detail(pair_proxy(tile, pair))->slot));
    }
}

void ISA_NAME(contacts_finish)(const Tile *tile)
{
    const ContactOutput *out = &tile->args->contacts;
    for (int index = 0; index < tile->count; index++) {
        int64_t list = tile->first + index;
        if (tile->limits[index] == -INFINITY) {
            store_blank_rows(out, bad_input_rows(out, list), 0, 0, 1);
            out->count[list] = contact_count_of(out, 0, true);
        }
        tile->out.value[index] = out->distance[list * out->capacity];
    }
}
