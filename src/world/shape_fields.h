/* The table of the fields of LwObstacleDef that give an obstacle its shape. Each kind uses some of them. */
#pragma once

#include "world/kinds.h"

typedef enum FieldType {
    FIELD_SIZE,  /* positive lengths */
    FIELD_POINT, /* coordinates */
    FIELD_SCALE, /* factors, which are 1 if left at zero */
    FIELD_HANDLE /* bulk data */
} FieldType;

typedef struct ShapeField {
    const char *name; /* in LwObstacleDef, and for numbers, in scene files */
    size_t offset;    /* in LwObstacleDef */
    int count;        /* of floats; 0 for a handle */
    FieldType type;
} ShapeField;

/* In the order of LwShapeField's bits. */
enum { SHAPE_FIELD_COUNT = 10 };
extern const ShapeField shape_fields[SHAPE_FIELD_COUNT];

static inline float *def_numbers(const LwObstacleDef *def, const ShapeField *field)
{
    return AT_OFFSET(float, def, field->offset);
}

/* Whether the field is anything but zero. */
bool def_sets(const LwObstacleDef *def, const ShapeField *field);

/* Where an obstacle keeps a field that its kind uses. */
static inline const float *obstacle_numbers(const Obstacle *obstacle, LwShapeField wanted)
{
    const float *numbers = obstacle->numbers;
    EACH_BIT(index, kind_of(obstacle->kind)->info.fields & (wanted - 1))
        numbers += shape_fields[index].count;
    return numbers;
}

/* Refuses bad values, and fields that the kind would ignore. */
LwStatus shape_fields_check(const Kind *kind, const LwObstacleDef *def, LwError *error);
/* Copies the kind and its fields from a definition, with defaults filled in. */
void shape_fields_pack(const LwObstacleDef *def, Obstacle *obstacle);
/* The inverse, into a definition whose fields are zero. */
void shape_fields_unpack(const Obstacle *obstacle, LwObstacleDef *def);

LwStatus check_point(const float point[3], const char *name, LwError *error);
