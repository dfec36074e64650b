/* Lists the pairs of a model's shapes that are checked against each other. */
#include "robot/model.h"

static int32_t link_of_shape(const LwModel *model, int32_t shape)
{
    size_t spheres = model->spheres.count;
    return (size_t)shape < spheres ? model->spheres.items[shape].link : model->solids.items[shape - spheres].link;
}

static bool is_off(const LwModel *model, int32_t shape)
{
    return (size_t)shape < model->spheres.count &&
           (model->spheres_for_world || model->spheres.items[shape].radius < 0.0f);
}

/* With a < b. */
static bool is_checked(const LwModel *model, const Layout *layout, int32_t a, int32_t b)
{
    int32_t spheres = (int32_t)model->spheres.count;
    if (a >= spheres)
        return layout_solids_checked(model, layout, a - spheres, b - spheres);
    return !is_off(model, a) && !is_off(model, b) &&
           layout->checked[(size_t)link_of_shape(model, a) * model->links.count + (size_t)link_of_shape(model, b)];
}

int64_t lw_model_checked_pairs(const LwModel *model, int32_t *pairs, int64_t room, LwError *error)
{
    Layout layout = {0};
    LwStatus status = !model                         ? fail_missing(error, "the model")
                      : room < 0 || (room && !pairs) ? FAIL_ARGUMENT(error, "pairs must hold `room` rows")
                                                     : layout_build(model, &layout, error);
    int64_t count = 0;
    int32_t shapes = status == LW_OK ? (int32_t)(model->spheres.count + model->solids.count) : 0;
    for (int32_t a = 0; a < shapes; a++)
        for (int32_t b = a + 1; b < shapes; b++)
            if (is_checked(model, &layout, a, b) && count++ < room)
                memcpy(pairs + 2 * (count - 1), (int32_t[]){a, b}, sizeof(int32_t[2]));
    layout_free(&layout);
    return index_or_none(status, 0, error) < 0 ? -1 : count;
}
