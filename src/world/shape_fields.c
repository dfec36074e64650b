#include "world/shape_fields.h"

#include <stdio.h>

#define FIELD(name, count, type)                          \
    {                                                     \
#name, offsetof(LwObstacleDef, name), count, type \
    }

const ShapeField shape_fields[SHAPE_FIELD_COUNT] = {
    FIELD(dims, 3, FIELD_SIZE),   FIELD(radius, 1, FIELD_SIZE),   FIELD(height, 1, FIELD_SIZE),
    FIELD(base, 3, FIELD_POINT),  FIELD(tip, 3, FIELD_POINT),     FIELD(scale, 3, FIELD_SCALE),
    FIELD(mesh, 0, FIELD_HANDLE), FIELD(voxels, 0, FIELD_HANDLE), FIELD(cloud, 0, FIELD_HANDLE),
    FIELD(radii, 3, FIELD_SIZE),
};

/* Every handle's struct starts with its Bulk. */
static Bulk *def_bulk(const LwObstacleDef *def, const ShapeField *field)
{
    Bulk *bulk;
    memcpy((void *)&bulk, AT_OFFSET(const char, def, field->offset), sizeof(Bulk *));
    return bulk;
}

bool def_sets(const LwObstacleDef *def, const ShapeField *field)
{
    bool set = field->type == FIELD_HANDLE && def_bulk(def, field);
    for (int i = 0; i < field->count; i++)
        set |= def_numbers(def, field)[i] != 0.0f;
    return set;
}

static LwStatus check_sizes(const ShapeField *field, const float *sizes, LwError *error)
{
    for (int i = 0; i < field->count; i++) {
        if (sizes[i] > 0.0f && sizes[i] < LARGEST_LENGTH)
            continue;
        char name[32];
        snprintf(name, sizeof name, field->count > 1 ? "%s[%d]" : "%s", field->name, i);
        return FAIL_ARGUMENT(error, "%s is %g; sizes must be %s", name, sizes[i],
                             sizes[i] <= 0.0f ? "positive" : "finite and under 1e12");
    }
    return LW_OK;
}

LwStatus check_point(const float point[3], const char *name, LwError *error)
{
    if (fabsf(point[0]) + fabsf(point[1]) + fabsf(point[2]) < LARGEST_LENGTH)
        return LW_OK;
    return FAIL_ARGUMENT(error, "%s is (%g, %g, %g); coordinates must be finite and under 1e12", name, point[0],
                         point[1], point[2]);
}

static LwStatus check_scale(const float scale[3], const LwMesh *mesh, LwError *error)
{
    for (int i = 0; i < 3; i++) {
        float factor = fabsf(scale[i]), reach = larger(-mesh->info.low[i], mesh->info.high[i]);
        if (!(factor >= 1e-9f && factor <= 1e9f && factor * reach < 0.1f * LARGEST_LENGTH))
            return FAIL_ARGUMENT(
                error, "scale[%d] is %g; its magnitude must be from 1e-9 to 1e9, and leave the mesh under 1e11 across",
                i, scale[i]);
    }
    return LW_OK;
}

static LwStatus check_used(const ShapeField *field, const LwObstacleDef *def, LwError *error)
{
    switch (field->type) {
    case FIELD_SIZE:
        return check_sizes(field, def_numbers(def, field), error);
    case FIELD_POINT:
        return check_point(def_numbers(def, field), field->name, error);
    case FIELD_SCALE: /* a missing mesh is reported in its own turn */
        return def->mesh ? check_scale(def_numbers(def, field), def->mesh, error) : LW_OK;
    default:
        return def_sets(def, field) ? LW_OK : fail_missing(error, field->name);
    }
}

static LwStatus check_unused(const Kind *kind, const ShapeField *field, const LwObstacleDef *def, LwError *error)
{
    const float *numbers = def_numbers(def, field);
    if (field->type == FIELD_SCALE && numbers[0] == 1.0f && numbers[1] == 1.0f && numbers[2] == 1.0f)
        return LW_OK;
    char used[128] = "pose";
    EACH_BIT(index, kind->info.fields)
        snprintf(used + strlen(used), sizeof used - strlen(used), ", %s", shape_fields[index].name);
    return FAIL_ARGUMENT(error, "an obstacle of kind %s has no %s; leave that out, and give its shape by: %s",
                         kind->info.name, field->name, used);
}

LwStatus shape_fields_check(const Kind *kind, const LwObstacleDef *def, LwError *error)
{
    for (int index = 0; index < SHAPE_FIELD_COUNT; index++)
        if (!(kind->info.fields >> index & 1) && def_sets(def, shape_fields + index))
            TRY(check_unused(kind, shape_fields + index, def, error));
    EACH_BIT(index, kind->info.fields)
        if (!(kind->optional >> index & 1) || def_sets(def, shape_fields + index))
            TRY(check_used(shape_fields + index, def, error));
    return LW_OK;
}

void shape_fields_pack(const LwObstacleDef *def, Obstacle *obstacle)
{
    float *numbers = obstacle->numbers;
    obstacle->kind = def->kind;
    EACH_BIT(index, kind_of(def->kind)->info.fields) {
        const ShapeField *field = shape_fields + index;
        LW_ASSERT(numbers + field->count <= obstacle->numbers + MOST_SHAPE_NUMBERS);
        if (field->type == FIELD_HANDLE)
            obstacle->bulk = def_bulk(def, field);
        bool is_default_scale = field->type == FIELD_SCALE && !def_sets(def, field);
        for (int i = 0; i < field->count; i++)
            *numbers++ = is_default_scale ? 1.0f : def_numbers(def, field)[i];
    }
}

void shape_fields_unpack(const Obstacle *obstacle, LwObstacleDef *def)
{
    const float *numbers = obstacle->numbers;
    def->kind = obstacle->kind;
    EACH_BIT(index, kind_of(obstacle->kind)->info.fields) {
        const ShapeField *field = shape_fields + index;
        if (field->type == FIELD_HANDLE)
            memcpy(AT_OFFSET(char, def, field->offset), (const void *)&obstacle->bulk, sizeof(Bulk *));
        for (int i = 0; i < field->count; i++)
            def_numbers(def, field)[i] = *numbers++;
    }
}
