#include "geometry/patches.h"

#include "geometry/boxes.h"
#include "geometry/edges.h"
#include "geometry/sets.h"

/* Of a face and its later copies. */
typedef struct Copies {
    uint32_t along, against; /* how many point as the first does, and how many the other way */
    uint32_t first;          /* of a later copy: the first */
} Copies;

/* A fin before the fins are sorted. */
typedef struct LooseFin {
    Float3 from, to, tip; /* the junction's ends, in order of their coordinates, and the face's third corner */
    uint32_t patch;
    int32_t flow;
} LooseFin;

typedef struct PatchFinder {
    const Surface *surface;
    Patches *patches;
    EdgeUses uses;
    Copies *copies;
    bool any_copies;
    SetLink *sets;
    LIST(LooseFin) loose_fins;
} PatchFinder;

static void find_copies(PatchFinder *finder)
{
    const EdgeUse *uses = finder->uses.items;
    for (size_t i = 1, first = 0; i < finder->uses.count; i++) {
        if (uses[i].low != uses[first].low || uses[i].high != uses[first].high ||
            uses[i].opposite != uses[first].opposite) {
            first = i;
        } else if (uses[i].opposite > uses[i].high) { /* true at just one of a face's three edges */
            Copies *copies = finder->copies + uses[first].face;
            ++*(uses[i].rising == uses[first].rising ? &copies->along : &copies->against);
            finder->copies[uses[i].face].first = uses[first].face;
            finder->any_copies = finder->patches->is_copy[uses[i].face] = true;
        }
    }
}

static uint32_t copy_count(const PatchFinder *finder, uint32_t face)
{
    return 1 + finder->copies[face].along + finder->copies[face].against;
}

/* Joins the faces at each edge that exactly two share, and that have as many copies or, with `unequal`, do not. Returns
 * whether the surface has a hole: an edge with one face. */
static bool join_faces(PatchFinder *finder, bool unequal)
{
    bool has_hole = false;
    for (size_t first = 0, end; first < finder->uses.count; first = end) {
        end = edge_uses_end(&finder->uses, first);
        EdgeUse pair[2];
        size_t count = 0;
        for (size_t i = first; i < end; i++)
            if (!finder->patches->is_copy[finder->uses.items[i].face])
                pair[count++ % 2] = finder->uses.items[i];
        has_hole |= count == 1;
        if (count == 2 &&
            unequal == (finder->any_copies && copy_count(finder, pair[0].face) != copy_count(finder, pair[1].face)))
            sets_join(finder->sets, pair[0].face, pair[1].face, pair[0].rising == pair[1].rising);
    }
    return has_hole;
}

static bool number_patches(PatchFinder *finder)
{
    Patches *patches = finder->patches;
    for (uint32_t face = 0; face < finder->surface->face_count; face++) {
        if (patches->is_copy[face]) {
            patches->places[face].patch = patches->places[finder->copies[face].first].patch;
            continue;
        }
        SetLink root = set_root(finder->sets, face);
        LW_ASSERT(root.parent <= face);
        if (root.parent == face && !LIST_PUSH(&patches->list, (Patch){.copies = UINT32_MAX, .box = aabb_empty()}))
            return false;
        uint32_t number = root.parent == face ? (uint32_t)patches->list.count - 1 : patches->places[root.parent].patch;
        patches->places[face] = (FacePlace){number, root.turned};

        Patch *patch = patches->list.items + number;
        uint32_t along = finder->copies[face].along + 1, against = finder->copies[face].against;
        patch->face_count++;
        patch->copies = along + against < patch->copies ? along + against : patch->copies;
        patch->net_copies = (root.turned ? -1 : 1) * ((int32_t)along - (int32_t)against);
        if (along != against)
            ++*((along > against) != root.turned ? &patch->agreeing : &patch->opposing);
    }
    return true;
}

static int compare_points(Float3 a, Float3 b)
{
    return a.x != b.x ? (a.x < b.x ? -1 : 1) : a.y != b.y ? (a.y < b.y ? -1 : 1) : (a.z > b.z) - (a.z < b.z);
}

static int use_flow(const Patches *patches, EdgeUse use)
{
    return patches->is_copy[use.face] ? 0 : use.rising != patches->places[use.face].turned ? 1 : -1;
}

/* Adds a fin for each patch whose faces do not cancel along this edge. `flows` is zero before and after. */
static bool add_fins(PatchFinder *finder, const EdgeUse *first, const EdgeUse *end, int32_t *flows)
{
    Patches *patches = finder->patches;
    for (const EdgeUse *use = first; use < end; use++)
        flows[patches->places[use->face].patch] += use_flow(patches, *use);
    size_t before = finder->loose_fins.count;
    for (const EdgeUse *use = first; use < end; use++) {
        uint32_t patch = patches->places[use->face].patch;
        if (flows[patch] * use_flow(patches, *use) <= 0)
            continue;
        const Float3 *vertices = finder->surface->vertices, low = vertices[use->low], high = vertices[use->high];
        LooseFin fin = compare_points(low, high) < 0
                           ? (LooseFin){low, high, vertices[use->opposite], patch, flows[patch]}
                           : (LooseFin){high, low, vertices[use->opposite], patch, -flows[patch]};
        flows[patch] = 0;
        if (!LIST_PUSH(&finder->loose_fins, fin))
            return false;
    }
    if (finder->loose_fins.count == before + 1)
        patches->list.items[finder->loose_fins.items[--finder->loose_fins.count].patch].free_edges++;
    return true;
}

static bool find_rims(PatchFinder *finder)
{
    int32_t *flows = NEW_ARRAY(int32_t, finder->patches->list.count);
    bool ready = flows != NULL;
    for (size_t first = 0, end; ready && first < finder->uses.count; first = end) {
        end = edge_uses_end(&finder->uses, first);
        ready = add_fins(finder, finder->uses.items + first, finder->uses.items + end, flows);
    }
    free(flows);
    return ready;
}

static int compare_junctions(const LooseFin *a, const LooseFin *b)
{
    int order = compare_points(a->from, b->from);
    return order ? order : compare_points(a->to, b->to);
}

static int compare_fins(const void *first, const void *second)
{
    const LooseFin *a = first, *b = second;
    int order = compare_junctions(a, b);
    return order ? order : compare_points(a->tip, b->tip);
}

static float fin_angle(const LooseFin *fin)
{
    Double3 axis = double3_between(fin->from, fin->to), tip = double3_between(fin->from, fin->tip);
    Double3 aside = double3_cross(axis, fabs(axis.x) < fabs(axis.y) ? (Double3){1, 0, 0} : (Double3){0, 1, 0});
    double beyond = double3_dot(double3_cross(axis, aside), tip) / sqrt(double3_dot(axis, axis));
    return (float)atan2(beyond, double3_dot(aside, tip));
}

static bool sort_fins(PatchFinder *finder)
{
    Patches *patches = finder->patches;
    LooseFin *loose = finder->loose_fins.items;
    uint32_t count = (uint32_t)finder->loose_fins.count;
    patches->fins_by_patch = NEW_ARRAY(uint32_t, count);
    if (!patches->fins_by_patch || !LIST_RESERVE(&patches->fins, count))
        return false;
    if (count)
        qsort(loose, count, sizeof *loose, compare_fins);
    for (uint32_t i = 0; i < count; i++) {
        if ((!i || compare_junctions(loose + i - 1, loose + i)) && !LIST_PUSH(&patches->junctions, (Junction){i, 0}))
            return false;
        uint32_t junction = (uint32_t)patches->junctions.count - 1;
        patches->junctions.items[junction].fin_count++;
        patches->list.items[loose[i].patch].fin_count++;
        patches->fins.items[patches->fins.count++] =
            (Fin){loose[i].patch, junction, loose[i].flow, fin_angle(loose + i)};
    }
    for (uint32_t i = 0, end = 0; i < patches->list.count; i++)
        patches->list.items[i].first_fin = end += patches->list.items[i].fin_count;
    for (uint32_t i = count; i-- > 0;)
        patches->fins_by_patch[--patches->list.items[loose[i].patch].first_fin] = i;
    return true;
}

static void measure_open_patches(const Surface *surface, Patches *patches)
{
    patches->centre = aabb_centre(surface_box(surface));
    for (size_t index = 0; index < surface->face_count; index++) {
        Patch *patch = patches->list.items + patches->places[index].patch;
        if (patches->is_copy[index] || patch_is_closed(patch))
            continue;
        Face face = patches->places[index].turned ? face_turned(surface->faces[index]) : surface->faces[index];
        Float3 a = surface->vertices[face.a], b = surface->vertices[face.b], c = surface->vertices[face.c];
        Double3 area = double3_cross(double3_between(a, b), double3_between(a, c));
        patch->box = aabb_join(patch->box, face_box(surface, index));
        patch->volume += double3_dot(area, double3_between(patches->centre, a));
        patch->area = double3_step(patch->area, area, 1.0);
    }
}

bool patches_find(const Surface *surface, Patches *patches)
{
    size_t count = surface->face_count;
    *patches = (Patches){.places = NEW_ARRAY(FacePlace, count), .is_copy = NEW_ARRAY(bool, count)};
    PatchFinder finder = {surface, patches, .copies = NEW_ARRAY(Copies, count), .sets = sets_create(count)};
    bool ready =
        patches->places && patches->is_copy && finder.copies && finder.sets && edge_uses_find(surface, &finder.uses);
    if (ready) {
        find_copies(&finder);
        /* Where one of two parts has a hole beside the wall that they share, only the copies show where the wall ends.
         * In a surface without holes, extra copies within a patch are just repeated faces. */
        if (!join_faces(&finder, false) && finder.any_copies)
            join_faces(&finder, true);
        ready = number_patches(&finder) && find_rims(&finder);
    }
    free(finder.uses.items);
    free(finder.copies);
    free(finder.sets);
    ready = ready && sort_fins(&finder);
    free(finder.loose_fins.items);
    if (ready)
        measure_open_patches(surface, patches);
    return ready;
}

void patches_free(Patches *patches)
{
    free(patches->list.items);
    free(patches->junctions.items);
    free(patches->fins.items);
    free(patches->fins_by_patch);
    free(patches->places);
    free(patches->is_copy);
}
