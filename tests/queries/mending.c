/* Assemblies saved as one mesh. Whatever harm its faces have come to, and in whatever order they are, the mended mesh
 * is solid exactly where a part is. */
#include "support/query.h"

enum { GRID = 5, MOST_TRIANGLES = 4000 };

typedef struct Triangle {
    int corners[3][3];
} Triangle;

/* Boxes with their corners on a grid, so that they often share faces, edges and planes. */
typedef struct Assembly {
    Triangle triangles[MOST_TRIANGLES];
    int count;
    double bend; /* of the grid, so that its squares are not flat */
    bool solid[GRID][GRID][GRID];
    bool may_be_either[GRID][GRID][GRID];
} Assembly;

typedef struct Box {
    int low[3], high[3];
} Box;

typedef enum Harm {
    INSIDE_OUT = 1,
    TWO_SIDED = 2,
    TWICE = 4,
    FLIPPED_FACES = 8,
    REPEATED_FACES = 16,
    ANY_DIAGONALS = 32,
    EVERY_HARM = 63
} Harm;

static Triangle turned_over(Triangle triangle)
{
    Triangle turned = triangle;
    memcpy(turned.corners[1], triangle.corners[2], sizeof triangle.corners[2]);
    memcpy(turned.corners[2], triangle.corners[1], sizeof triangle.corners[1]);
    return turned;
}

static void add_triangle(Assembly *assembly, Triangle triangle, bool turn)
{
    cr_assert_lt(assembly->count, MOST_TRIANGLES);
    assembly->triangles[assembly->count++] = turn ? turned_over(triangle) : triangle;
}

/* One of the two triangles of a side of the box, pointing outward. */
static Triangle box_triangle(Box box, int side, int half, int diagonal)
{
    Triangle triangle;
    int axis = side / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int corner = 0; corner < 3; corner++) {
        int around = (diagonal + 2 * half + corner) % 4;
        triangle.corners[corner][axis] = side % 2 ? box.high[axis] : box.low[axis];
        triangle.corners[corner][u] = around == 1 || around == 2 ? box.high[u] : box.low[u];
        triangle.corners[corner][v] = around >= 2 ? box.high[v] : box.low[v];
    }
    return side % 2 ? triangle : turned_over(triangle);
}

static void fill(bool cells[GRID][GRID][GRID], Box box, bool value)
{
    for (int x = box.low[0]; x < box.high[0]; x++)
        for (int y = box.low[1]; y < box.high[1]; y++)
            for (int z = box.low[2]; z < box.high[2]; z++)
                cells[x][y][z] = value;
}

static void add_box(Assembly *assembly, Box box, unsigned harm)
{
    int flips[2] = {random_below(12), random_below(24)}, repeats[2] = {random_below(12), random_below(24)};
    for (int side = 0; side < 6; side++) {
        int diagonal = harm & ANY_DIAGONALS ? random_below(2) : 0;
        for (int half = 0; half < 2; half++) {
            Triangle triangle = box_triangle(box, side, half, diagonal);
            int number = 2 * side + half;
            bool inward = harm & INSIDE_OUT,
                 flipped = harm & FLIPPED_FACES && (number == flips[0] || number == flips[1]);
            add_triangle(assembly, triangle, inward != flipped);
            if (harm & (TWO_SIDED | TWICE))
                add_triangle(assembly, triangle, inward != !!(harm & TWO_SIDED));
            if (harm & REPEATED_FACES && (number == repeats[0] || number == repeats[1]))
                add_triangle(assembly, triangle, random_below(2));
        }
    }
    fill(assembly->solid, box, true);
}

static Box cell_at(int x, int y, int z)
{
    return (Box){{x, y, z}, {x + 1, y + 1, z + 1}};
}

static Box random_box(int grid)
{
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        int a = random_below(grid), b = random_below(grid);
        box.low[axis] = a < b ? a : b;
        box.high[axis] = (a < b ? b : a) + 1;
    }
    return box;
}

/* Each kind of harm with a chance of one in four, but any diagonals with one in two. */
static unsigned random_harm(void)
{
    unsigned some = (unsigned)random_below(EVERY_HARM + 1);
    return some & ((unsigned)random_below(EVERY_HARM + 1) | ANY_DIAGONALS);
}

static Point placed(const Assembly *assembly, Motion motion, Point at)
{
    at = plus(at, times((Point){at.y * at.z, at.z * at.x, at.x * at.y}, assembly->bend));
    return moved(motion, (Point){0.1 * at.x, 0.13 * at.y, 0.07 * at.z});
}

/* Shuffles the faces. Tilted, faces that share a plane do so only to within rounding. */
static LwMesh *mesh_of(Assembly *assembly, Motion motion)
{
    static float corners[MOST_TRIANGLES][3][3];
    for (int i = 0; i < assembly->count; i++) {
        int other = i + random_below(assembly->count - i), first = random_below(3);
        Triangle triangle = assembly->triangles[other];
        assembly->triangles[other] = assembly->triangles[i];
        assembly->triangles[i] = triangle;
        for (int corner = 0; corner < 3; corner++) {
            const int *at = triangle.corners[(first + corner) % 3];
            Point point = placed(assembly, motion, (Point){at[0], at[1], at[2]});
            memcpy(corners[i][corner], (float[]){(float)point.x, (float)point.y, (float)point.z}, sizeof(float[3]));
        }
    }
    LwMesh *mesh =
        lw_mesh_create(LW_DEF(LwMeshDef, .vertices = corners[0][0], .vertex_count = 3 * assembly->count), &last_error);
    cr_assert(mesh, "%s", last_error.message);
    return mesh;
}

static void check_assembly(Assembly *assembly, int trial)
{
    float pose[7] = {0};
    if (trial % 2)
        random_pose(pose, 1);
    Motion motion = motion_at(pose);
    LwMesh *mesh = mesh_of(assembly, motion), *reordered = mesh_of(assembly, motion);
    const LwMeshInfo *info = lw_mesh_info(mesh), *other = lw_mesh_info(reordered);
    cr_assert(info->face_count == other->face_count && info->boundary_edge_count == other->boundary_edge_count,
              "trial %d depends on the order of its faces", trial);
    for (int cell = 0; cell < GRID * GRID * GRID; cell++) {
        int x = cell / GRID / GRID, y = cell / GRID % GRID, z = cell % GRID;
        Point centre = placed(assembly, motion, (Point){x + 0.5, y + 0.5, z + 0.5});
        bool inside = exact_is_inside(info, centre);
        if (assembly->may_be_either[x][y][z] ? inside != exact_is_inside(other, centre)
                                             : inside != assembly->solid[x][y][z])
            cr_assert_fail("trial %d: cell (%d, %d, %d) reads as %s", trial, x, y, z, inside ? "solid" : "free");
    }
    lw_mesh_release(mesh);
    lw_mesh_release(reordered);
}

static Assembly *empty_assembly(void)
{
    static Assembly assembly;
    return memset(&assembly, 0, sizeof assembly);
}

static bool lies_inside(Box inner, Box outer)
{
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= inner.low[axis] > outer.low[axis] && inner.high[axis] < outer.high[axis];
    return inside;
}

Test(mending, boxes_that_touch_overlap_and_nest_are_each_solid)
{
    for (int trial = 0; trial < 400; trial++) {
        Assembly *assembly = empty_assembly();
        assembly->bend = trial / 2 % 2 ? 0.02 : 0;
        Box boxes[6];
        int count = 2 + random_below(LENGTH(boxes) - 1), grid = 2 + random_below(2);
        for (int i = 0; i < count; i++)
            boxes[i] = random_box(grid);
        for (int i = 0; i < count; i++) {
            unsigned harm = random_harm();
            for (int j = 0; j < count; j++) /* that would be a cavity */
                harm &= lies_inside(boxes[i], boxes[j]) ? ~(unsigned)INSIDE_OUT : ~0u;
            add_box(assembly, boxes[i], harm);
        }
        check_assembly(assembly, trial);
    }
}

/* Every side is cut into unit squares, so that parts share all the edges along which they cross. */
static void add_tiled_box(Assembly *assembly, Box box, unsigned harm)
{
    for (int cell = 0; cell < GRID * GRID * GRID; cell++) {
        Box tile = cell_at(cell / GRID / GRID, cell / GRID % GRID, cell % GRID);
        bool within = true;
        for (int axis = 0; axis < 3; axis++)
            within &= tile.low[axis] >= box.low[axis] && tile.high[axis] <= box.high[axis];
        for (int side = 0; within && side < 6; side++) {
            if (side % 2 ? tile.high[side / 2] != box.high[side / 2] : tile.low[side / 2] != box.low[side / 2])
                continue;
            for (int half = 0, diagonal = harm & ANY_DIAGONALS ? random_below(2) : 0; half < 2; half++) {
                add_triangle(assembly, box_triangle(tile, side, half, diagonal), harm & INSIDE_OUT);
                if (harm & TWO_SIDED)
                    add_triangle(assembly, box_triangle(tile, side, half, diagonal), !(harm & INSIDE_OUT));
            }
        }
    }
    fill(assembly->solid, box, true);
}

Test(mending, finely_cut_boxes_that_cross_along_shared_edges_are_each_solid)
{
    for (int trial = 0; trial < 60; trial++) {
        Assembly *assembly = empty_assembly();
        for (int count = 2 + random_below(3); count; count--) {
            Box box = random_box(3);
            box.low[0] = box.low[0] == 1 && box.high[0] == 2 ? 0 : box.low[0]; /* none can then be a cavity */
            add_tiled_box(assembly, box, random_harm());
        }
        check_assembly(assembly, trial);
    }
}

/* The back of each side is cut along the other diagonal. If the sides are bent, the two enclose slivers. */
Test(mending, a_two_sided_part_with_other_diagonals_on_its_back_is_solid)
{
    for (int trial = 0; trial < 12; trial++) {
        Assembly *assembly = empty_assembly();
        Box box = {{0, 0, 0}, {GRID, GRID, GRID}};
        for (int side = 0; side < 6; side++)
            for (int number = 0, diagonal = random_below(2); number < 4; number++)
                add_triangle(assembly, box_triangle(box, side, number % 2, (diagonal + number / 2) % 2), number / 2);
        fill(assembly->solid, box, true);
        assembly->bend = trial / 2 % 2 ? 0.002 : 0;
        check_assembly(assembly, trial);
    }
}

Test(mending, heaps_of_cubes_are_solid_in_every_cube)
{
    for (int trial = 0; trial < 24; trial++) {
        Assembly *assembly = empty_assembly();
        assembly->bend = trial / 2 % 2 ? 0.02 : 0;
        int grid = 2 + random_below(3), percent = 40 + random_below(70);
        add_box(assembly, cell_at(0, 0, 0), random_harm());
        for (int cell = 1; cell < grid * grid * grid; cell++) {
            Box box = cell_at(cell / grid / grid, cell / grid % grid, cell % grid);
            if (random_below(100) < percent)
                add_box(assembly, box, random_harm());
            else if (lies_inside(box, (Box){{0, 0, 0}, {grid, grid, grid}}))
                fill(assembly->may_be_either, box, true); /* harm can make an enclosed gap look like a cube */
        }
        check_assembly(assembly, trial);
    }
}

/* Six boards around the cell (1, 1, 1), which meet at its edges or overlap out to the crate's. */
Test(mending, a_crate_of_boards_stays_hollow)
{
    const unsigned harms[] = {0, INSIDE_OUT, TWO_SIDED, FLIPPED_FACES, ANY_DIAGONALS};
    for (int trial = 0; trial < 40; trial++) {
        Assembly *assembly = empty_assembly();
        for (int side = 0; side < 6; side++) {
            Box board = trial / 2 % 2 ? cell_at(1, 1, 1) : (Box){{0, 0, 0}, {3, 3, 3}};
            board.low[side / 2] = 2 * (side % 2);
            board.high[side / 2] = 2 * (side % 2) + 1;
            add_box(assembly, board, harms[random_below(LENGTH(harms))]);
        }
        check_assembly(assembly, trial);
    }
}

Test(mending, only_an_inward_piece_in_an_outward_one_is_a_cavity)
{
    const Box outer = {{0, 0, 0}, {4, 5, 5}}, inner = {{1, 1, 1}, {3, 4, 4}}, beside = {{4, 0, 0}, {5, 5, 5}};
    for (int trial = 0; trial < 60; trial++) {
        Assembly *assembly = empty_assembly();
        unsigned outer_harm = random_harm() & ~(unsigned)FLIPPED_FACES, inner_harm = random_harm() ^ INSIDE_OUT;
        add_box(assembly, outer, outer_harm);
        add_box(assembly, inner, inner_harm);
        if (random_below(2))
            add_box(assembly, beside, random_harm());
        bool cavity = !(outer_harm & (INSIDE_OUT | TWO_SIDED)) && (inner_harm & (INSIDE_OUT | TWO_SIDED)) == INSIDE_OUT;
        fill(assembly->solid, inner, !cavity);
        check_assembly(assembly, trial);
    }
}

Test(mending, stacked_boards_with_holes_are_solid)
{
    for (int trial = 0; trial < 100; trial++) {
        Assembly *assembly = empty_assembly();
        for (int x = 0; x < 3; x++) {
            int first = assembly->count;
            add_box(assembly, (Box){{x, 0, 0}, {x + 1, GRID, GRID}},
                    random_harm() & ~(unsigned)(REPEATED_FACES | INSIDE_OUT));
            /* Its last triangle is on top, and has one copy or two. */
            assembly->count -= random_below(2) * (assembly->count - first) / 12;
        }
        check_assembly(assembly, trial);
    }
}

/* Thirty-six slices of a cake, each a solid of its own, whose cut faces meet at ten degrees. */
Test(mending, thin_wedges_around_one_edge_are_each_solid)
{
    enum { SLICES = 36, FACES = 8 };
    const int faces[FACES][3] = {{0, 2, 1}, {3, 4, 5}, {0, 1, 4}, {0, 4, 3},
                                 {0, 5, 2}, {0, 3, 5}, {1, 2, 5}, {1, 5, 4}};
    float corners[SLICES][FACES][3][3];
    for (int slice = 0; slice < SLICES; slice++) {
        for (int i = 0, inside_out = random_below(2); i < 3 * FACES; i++) {
            int vertex = faces[i / 3][inside_out ? 2 - i % 3 : i % 3], level = vertex / 3;
            double angle = 2 * M_PI * ((slice + vertex % 3 / 2) % SLICES) / SLICES, reach = vertex % 3 > 0;
            memcpy(corners[slice][i / 3][i % 3],
                   (float[]){(float)(reach * cos(angle)), (float)(reach * sin(angle)), (float)level}, sizeof(float[3]));
        }
    }
    LwMesh *mesh =
        lw_mesh_create(LW_DEF(LwMeshDef, .vertices = corners[0][0][0], .vertex_count = 3 * FACES * SLICES), NULL);
    cr_assert_eq(lw_mesh_info(mesh)->boundary_edge_count, 0);
    for (int slice = 0; slice < SLICES; slice++) {
        double angle = 2 * M_PI * (slice + 0.5) / SLICES;
        cr_assert(exact_is_inside(lw_mesh_info(mesh), (Point){0.5 * cos(angle), 0.5 * sin(angle), 0.5}), "slice %d",
                  slice);
    }
    lw_mesh_release(mesh);
}

Test(mending, walls_stored_once_leave_every_room_solid)
{
    for (int trial = 0; trial < 10; trial++) {
        Assembly *assembly = empty_assembly();
        for (int cell = 0; cell < 27; cell++) {
            Box box = cell_at(cell / 9, cell / 3 % 3, cell % 3);
            for (int number = 0; number < 12; number++)
                if (number / 2 % 2 || !box.low[number / 4])
                    add_triangle(assembly, box_triangle(box, number / 2, number % 2, 0), false);
            fill(assembly->solid, box, true);
        }
        check_assembly(assembly, trial);
    }
}
