/* Convex hulls and pictures. Qhull's own allocations are out of this suite's reach. */
#include "faults.h"

static void read_hulls(Story *story)
{
    const char *text =
        "convex_hull: {spike: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale: [1, 2, 3]},"
        " sheet: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}}";
    CALL(story, story->world = lw_world_create(story->device, NULL, &story->error));
    STATUS(story, lw_world_read(story->world, LW_DEF(LwSceneDef, .text = text), &story->error));
    commit_and_note(story);
}

Test(faults, making_convex_hulls)
{
    fail_each_allocation_in(read_hulls);
}

static void draw(Story *story)
{
    enum { SIDE = LW_RENDER_MIN_SIDE };
    const char *text = "plane: {floor: {}}\nellipsoid: {egg: {radii: [1, 2, 3]}}";
    uint8_t pixels[SIDE][SIDE][3];
    CALL(story, story->world = lw_world_create(story->device, NULL, &story->error));
    STATUS(story, lw_world_read(story->world, LW_DEF(LwSceneDef, .text = text), &story->error));
    commit_and_note(story);
    const LwRenderDef *def = LW_DEF(LwRenderDef, .pixels = pixels[0][0], .width = SIDE, .height = SIDE,
                                    .spheres = (float[]){2, 0, 1, 0.5f}, .sphere_count = 1);
    STATUS(story, lw_world_render(story->world, def, &story->error));
    note(story, pixels, sizeof pixels);
}

Test(faults, drawing_a_picture)
{
    fail_each_allocation_in(draw);
}
