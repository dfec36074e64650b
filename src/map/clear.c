/* Frees the cells in and around shapes. */
#include "base/def.h"
#include "map/shapes.h"

static LwStatus clear(LwMap *map, const LwClearDef *def, LwError *error)
{
    Change change;
    ShapeSets sets;
    TRY(change_begin(map, def->memory, def->stream, &change, error));
    TRY(shapes_prepare(&change, def->shapes, &sets, error));
    TRY(shapes_reserve(map, &sets, map_cell_count(map), error));
    const float half_diagonal = 0.8661f;
    change.args.probes.padding = (float)def->padding + half_diagonal * map->info.voxel_size;
    change.args.probes.clear_from = def->flags & LW_MAP_KEEP_OCCUPIED ? CELL_UNOBSERVED : CELL_JUST_HIT;
    if (sets.count)
        TRY(shapes_sieve(&change, &sets, (Sieve){MAP_PROBE_CELL, MAP_CLEAR_CELL, map_cell_count(map)}, error));
    return change_finish(&change, def->flags, error);
}

LwStatus lw_map_clear(LwMap *map, const LwClearDef *given, LwError *error)
{
    LwClearDef def;
    if (!map)
        return fail_missing(error, "the map");
    TRY(DEF_READ(LwClearDef, &def, given, error));
    TRY(change_check_options(def.flags, LW_MAP_DEFER_FIELD | LW_MAP_KEEP_OCCUPIED, def.padding, error));
    lock_take(&map->lock);
    LwStatus status = clear(map, &def, error);
    lock_release(&map->lock);
    return status;
}
