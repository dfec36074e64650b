#include "workloads/arm.h"

#include "workloads/scenes.h"

/* Each link runs along its z axis to the next joint, with rows of spheres across it. */
typedef struct Link {
    const char *name;
    bool bends; /* turns about y, not z */
    float limit, length, radius;
    int rows, across;
} Link;

static const Link links[ARM_JOINTS + 1] = {
    {"base", false, 0.0f, 0.15f, 0.08f, 1, 1},    {"turret", false, 2.9f, 0.18f, 0.06f, 4, 1},
    {"shoulder", true, 1.8f, 0.19f, 0.06f, 4, 1}, {"upper_arm", false, 2.9f, 0.14f, 0.055f, 4, 1},
    {"elbow", true, 2.4f, 0.16f, 0.055f, 4, 1},   {"forearm", false, 2.9f, 0.22f, 0.03f, 6, 2},
    {"wrist", true, 2.0f, 0.10f, 0.05f, 3, 1},    {"hand", false, 2.9f, 0.10f, 0.016f, 3, 9},
};

/* Returns their number. */
static int link_spheres(const Link *link, Pose pose, float *spheres)
{
    int count = 0;
    for (int row = 0; row < link->rows; row++) {
        for (int column = 0; column < link->across; column++) {
            float *sphere = spheres + (ptrdiff_t)4 * count++;
            double sideways = (column - (link->across - 1) / 2.0) * 1.25 * link->radius;
            place_point(pose, 0.0, sideways, (row + 0.5) / link->rows * link->length, sphere);
            sphere[3] = link->radius;
        }
    }
    return count;
}

ArmConfig arm_anywhere(Random *random)
{
    ArmConfig config;
    for (int joint = 0; joint < ARM_JOINTS; joint++)
        config.joints[joint] = (float)random_between(random, -1.0, 1.0) * links[joint + 1].limit;
    return config;
}

ArmConfig arm_reaching(Random *random, double bearing)
{
    static const float middle[ARM_JOINTS] = {0.0f, 0.1f, 0.0f, 1.5f, 0.0f, 0.1f, 0.0f};
    ArmConfig config = arm_anywhere(random);
    for (int joint = 0; joint < ARM_JOINTS; joint++)
        config.joints[joint] = middle[joint] + 0.2f * config.joints[joint];
    config.joints[0] += (float)bearing;
    return config;
}

void arm_trajectory(const ArmConfig *start, const ArmConfig *end, float *spheres)
{
    for (int step = 0; step < ARM_STEPS; step++) {
        Pose pose = POSE_IDENTITY;
        spheres += (ptrdiff_t)4 * link_spheres(&links[0], pose, spheres);
        for (int joint = 0; joint < ARM_JOINTS; joint++) {
            double change = end->joints[joint] - start->joints[joint];
            Pose turn = pose_about_z(start->joints[joint] + change * step / (ARM_STEPS - 1));
            if (links[joint + 1].bends)
                turn = (Pose){.qw = turn.qw, .qy = turn.qz};
            turn.z = links[joint].length;
            pose = pose_times(pose, turn);
            spheres += (ptrdiff_t)4 * link_spheres(&links[joint + 1], pose, spheres);
        }
    }
}

static LwModel *model_of_links(bool with_spheres)
{
    LwModel *model = must_have(lw_model_create(NULL, &last_error));
    for (int i = 0; i <= ARM_JOINTS; i++) {
        float spheres[ARM_SPHERES * 4];
        LwLinkDef def = {.size = sizeof def, .name = links[i].name, .spheres = with_spheres ? spheres : NULL};
        def.sphere_count = with_spheres ? link_spheres(&links[i], POSE_IDENTITY, spheres) : 0;
        if (i > 0) {
            def.parent = links[i - 1].name;
            def.type = LW_JOINT_REVOLUTE;
            def.pose[2] = links[i - 1].length;
            def.axis[links[i].bends ? 1 : 2] = 1.0f;
            def.lower = -links[i].limit;
            def.upper = links[i].limit;
        }
        must(lw_model_add_link(model, &def, &last_error));
        for (int back = 1; back <= 2 && back <= i; back++)
            must(lw_model_ignore_pair(model, links[i].name, links[i - back].name, &last_error));
    }
    return model;
}

LwModel *arm_model(void)
{
    return model_of_links(true);
}

LwModel *solid_arm_model(void)
{
    LwModel *model = model_of_links(false);
    LwMesh *lump = surface_mesh(SURFACE_LUMP, 300);
    for (const Link *link = links; link <= links + ARM_JOINTS; link++) {
        float half_width = link->radius * (1.0f + 0.625f * (float)(link->across - 1));
        LwObstacleDef shape = {sizeof shape, .kind = link->bends ? LW_CONVEX_HULL : LW_MESH, .mesh = lump,
                               .scale = {link->radius / 0.6f, half_width / 0.6f, 0.65f * link->length}};
        if (link == links + ARM_JOINTS)
            shape = (LwObstacleDef){sizeof shape, .kind = LW_CUBOID,
                                    .dims = {2.0f * link->radius, 2.0f * half_width, link->length}};
        shape.pose[2] = 0.5f * link->length;
        must(lw_model_add_shape(model, link->name, &shape, &last_error));
    }
    lw_mesh_release(lump);
    return model;
}
