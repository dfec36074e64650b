/* An MJCF model's keyframes, and its qpos0, as named configurations. */
#include "io/robot/mjcf.h"

enum { MOST_NUMBERS_OF_A_JOINT = 7 };

/* The configuration in which every body is where the file puts it. Returns its count of numbers. */
static int32_t write_qpos0(const Mjcf *mjcf, float *numbers)
{
    int32_t count = 0;
    for (size_t i = 0; i < mjcf->joints.count; i++) {
        const MjcfJoint *joint = mjcf->joints.items + i;
        if (joint->type == MJCF_FREE) {
            pose_to_floats(mjcf->bodies.items[joint->body].in_world, numbers + count);
            count += MOST_NUMBERS_OF_A_JOINT;
        } else if (joint->type == MJCF_BALL) {
            memcpy(numbers + count, (float[QUATERNION_NUMBERS]){1.0f}, sizeof(float[QUATERNION_NUMBERS]));
            count += QUATERNION_NUMBERS;
        } else {
            numbers[count++] = (float)joint->ref;
        }
    }
    return count;
}

/* A key that has too few numbers takes the rest from qpos0. */
static LwStatus read_key(const Element *key, float *numbers, int32_t count, LwError *error)
{
    MjcfNumbers given = {0};
    LwStatus status = mjcf_number_list(key, "qpos", &given, error);
    if (status == LW_OK && given.count > (size_t)count)
        status = FAIL_AT(key, error, "qpos has %zu numbers, but the model's joints have %d", given.count, count);
    for (size_t i = 0; status == LW_OK && i < given.count; i++)
        numbers[i] = (float)given.items[i];
    free(given.items);
    return status;
}

static LwStatus add_keys(Mjcf *mjcf, LwModel *model, float *numbers, LwError *error)
{
    size_t index = 0;
    EACH_CHILD(keyframe, mjcf->document->root, "keyframe") {
        EACH_CHILD(key, keyframe, "key") {
            int32_t count = write_qpos0(mjcf, numbers);
            TRY(mjcf_count_steps(&mjcf->pool, key, model->joints.count, error));
            TRY(read_key(key, numbers, count, error));
            const char *name = mjcf_text(ALONE(key), "name");
            if (!name && !(name = MJCF_TEXT(&mjcf->pool, "key_%zu", index)))
                return FAIL_MEMORY(error);
            index++;
            /* A keyframe moves no shape, so one that is unusable does not cost the robot. */
            LwError why;
            LwStatus status = mjcf_at(lw_model_add_configuration(model, name, numbers, count, &why), key, &why);
            if (status == LW_ERROR_MEMORY)
                return FAIL_MEMORY(error);
            if (status != LW_OK)
                warn(&mjcf->document->load, "%s; this keyframe is left out", why.message);
        }
    }
    if (model_find_configuration(model, "qpos0") >= 0)
        return LW_OK;
    return as_input_error(lw_model_add_configuration(model, "qpos0", numbers, write_qpos0(mjcf, numbers), error),
                          error);
}

LwStatus mjcf_add_keyframes(Mjcf *mjcf, LwModel *model, LwError *error)
{
    for (size_t i = 0; i < mjcf->instances.count; i++) {
        const MjcfDocument *attached = mjcf->instances.items[i]->document;
        if (attached != mjcf->document && attached->has_keyframes) {
            warn(&mjcf->document->load, "the keyframes of attached models, such as %s, are not read",
                 attached->load.path);
            break;
        }
    }
    float *numbers = NEW_ARRAY(float, MOST_NUMBERS_OF_A_JOINT * mjcf->joints.count);
    LwStatus status = numbers ? add_keys(mjcf, model, numbers, error) : FAIL_MEMORY(error);
    free(numbers);
    return status;
}
