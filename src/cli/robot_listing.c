#include "cli/robot_listing.h"

#include "base/escape.h"
#include "cli/robot_model.h"

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_name(const char *before, const char *name, const char *after)
{
    fputs(before, stdout);
    write_plain_text(stdout, name);
    fputs(after, stdout);
}

static void list_joints(const LwRobot *robot)
{
    static const char *const types[] = {[LW_JOINT_FIXED] = "fixed",
                                        [LW_JOINT_REVOLUTE] = "revolute",
                                        [LW_JOINT_CONTINUOUS] = "continuous",
                                        [LW_JOINT_PRISMATIC] = "prismatic",
                                        [LW_JOINT_PLANAR] = "planar",
                                        [LW_JOINT_FLOATING] = "floating",
                                        [LW_JOINT_BALL] = "ball"};
    const LwJointInfo *joints = lw_robot_joints(robot);
    const char *quaternion = joints->quaternion_order == LW_QUATERNION_XYZW ? "qx qy qz qw" : "qw qx qy qz";
    printf("%d joint%s, %d number%s in a configuration:\n", joints->count, plural(joints->count), joints->number_count,
           plural(joints->number_count));
    for (int32_t joint = 0; joint < joints->count; joint++) {
        int32_t first = joints->first_numbers[joint], last = joints->first_numbers[joint + 1] - 1,
                type = joints->types[joint];
        const float *limits = lw_robot_info(robot)->limits + 2 * (size_t)first;
        char numbers[30];
        snprintf(numbers, sizeof numbers, last > first ? "%d-%d" : "%d", first, last);
        printf("  %-7s", numbers);
        print_name(" ", joints->names[joint], ": ");
        fputs(types[type], stdout);
        if (type == LW_JOINT_FLOATING || type == LW_JOINT_BALL)
            printf(", %s%s", type == LW_JOINT_BALL ? "" : "x y z ", quaternion);
        else if (first == last && (isfinite(limits[0]) || isfinite(limits[1])))
            printf(", from %g to %g", limits[0], limits[1]);
        putchar('\n');
    }
    for (int64_t i = 0; i < joints->configuration_count; i++)
        print_name(i ? ", " : "Named configurations: ", joints->configuration_names[i],
                   i + 1 == joints->configuration_count ? "\n" : "");
}

static void describe_solid(const LwObstacleDef *solid)
{
    const LwKindInfo *kind = lw_kind_info(solid->kind);
    printf("    %s", kind->name);
    if (solid->name)
        print_name(" \"", solid->name, "\"");
    if (kind->fields & LW_FIELD_DIMS)
        printf(", dims %g %g %g", solid->dims[0], solid->dims[1], solid->dims[2]);
    if (kind->fields & LW_FIELD_RADII)
        printf(", radii %g %g %g", solid->radii[0], solid->radii[1], solid->radii[2]);
    if (kind->fields & LW_FIELD_RADIUS)
        printf(", radius %g", solid->radius);
    if (kind->fields & LW_FIELD_HEIGHT)
        printf(", height %g", solid->height);
    if (solid->kind == LW_CAPSULE)
        printf(", length %g", hypotf(hypotf(solid->tip[0] - solid->base[0], solid->tip[1] - solid->base[1]),
                                     solid->tip[2] - solid->base[2]));
    if (solid->mesh) {
        const LwMeshInfo *mesh = lw_mesh_info(solid->mesh);
        printf(", %lld triangles, extents", (long long)mesh->face_count);
        for (int i = 0; i < 3; i++)
            printf(" %.3g", (mesh->high[i] - mesh->low[i]) * (solid->scale[i] != 0.0f ? fabsf(solid->scale[i]) : 1.0f));
    }
    putchar('\n');
}

/* Fills `shapes` [links] with each link's count. */
static void list_shapes(const LwRobotInfo *robot, int64_t *shapes)
{
    printf("\n%d link%s, with %d sphere%s and %lld solid%s:\n", robot->link_count, plural(robot->link_count),
           robot->sphere_count, plural(robot->sphere_count), (long long)robot->solid_count, plural(robot->solid_count));
    for (int32_t i = 0; i < robot->sphere_count; i++)
        shapes[robot->sphere_links[i]]++;
    for (int32_t link = 0; link < robot->link_count; link++) {
        int64_t spheres = shapes[link];
        for (int64_t i = 0; i < robot->solid_count; i++)
            shapes[link] += robot->solid_links[i] == link;
        print_name("  ", robot->link_names[link], shapes[link] ? ":" : ": no shapes");
        if (spheres)
            printf(" %lld sphere%s", (long long)spheres, plural(spheres));
        putchar('\n');
        for (int64_t i = 0; i < robot->solid_count; i++)
            if (robot->solid_links[i] == link)
                describe_solid(robot->solids[i]);
    }
}

static size_t link_of_shape(const LwRobotInfo *robot, int32_t shape)
{
    return (size_t)(shape < robot->sphere_count ? robot->sphere_links[shape]
                                                : robot->solid_links[shape - robot->sphere_count]);
}

/* Adds up the checked pairs of shapes in `counts` [links, links], on and above the diagonal. */
static LwStatus count_pairs(const LwModel *model, const LwRobotInfo *robot, int64_t *counts, LwError *error)
{
    int64_t count = lw_model_checked_pairs(model, NULL, 0, error);
    int32_t *pairs = count < 0 ? NULL : NEW_ARRAY(int32_t, 2 * (size_t)count);
    if (!pairs)
        return count < 0 ? error->status : FAIL_MEMORY(error);
    count = lw_model_checked_pairs(model, pairs, count, error);
    for (int64_t i = 0; i < count; i++) {
        size_t a = link_of_shape(robot, pairs[2 * i]), b = link_of_shape(robot, pairs[2 * i + 1]);
        counts[(a < b ? a : b) * (size_t)robot->link_count + (a < b ? b : a)]++;
    }
    free(pairs);
    return count < 0 ? error->status : LW_OK;
}

static void list_pairs(const LwRobotInfo *robot, const int64_t *shapes, const int64_t *counts)
{
    size_t links = (size_t)robot->link_count;
    long long link_pairs = 0, shape_pairs = 0;
    for (size_t i = 0; i < links * links; i++) {
        link_pairs += counts[i] > 0;
        shape_pairs += counts[i];
    }
    printf("\n%lld checked pair%s of links, with %lld pair%s of shapes%s\n", link_pairs, plural(link_pairs),
           shape_pairs, plural(shape_pairs), link_pairs ? ":" : "");
    for (size_t a = 0; a < links; a++) {
        size_t listed = 0;
        for (size_t b = a; b < links; b++) {
            long long count = counts[a * links + b],
                      all = a == b ? shapes[a] * (shapes[a] - 1) / 2 : shapes[a] * shapes[b];
            if (!count)
                continue;
            if (!listed)
                print_name("  ", robot->link_names[a], ":");
            print_name(listed++ ? ", " : " ", robot->link_names[b], "");
            if (count < all)
                printf(" (%lld of %lld)", count, all);
        }
        if (listed)
            putchar('\n');
    }
}

static LwStatus list_all(const LwModel *model, const LwRobot *robot, LwError *error)
{
    const LwRobotInfo *info = lw_robot_info(robot);
    size_t links = (size_t)info->link_count;
    int64_t *shapes = NEW_ARRAY(int64_t, links), *counts = NEW_ARRAY(int64_t, (links * links));
    LwStatus status = shapes && counts ? count_pairs(model, info, counts, error) : FAIL_MEMORY(error);
    if (status == LW_OK) {
        list_joints(robot);
        list_shapes(info, shapes);
        list_pairs(info, shapes, counts);
    }
    free(shapes);
    free(counts);
    return status;
}

LwStatus list_robot(const RobotOptions *options, LwError *error)
{
    LwModel *model = NULL;
    LwDevice *device = NULL;
    LwRobot *robot = NULL;
    LwStatus status = load_model(options, options->common.files.items[0], &model, error);
    if (status == LW_OK) {
        device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), error);
        robot = lw_robot_create(device, model, LW_DEF(LwRobotDef, .warn = print_warning), error);
        status = robot ? list_all(model, robot, error) : error->status;
    }
    lw_robot_release(robot);
    lw_device_release(device);
    lw_model_release(model);
    return status;
}
