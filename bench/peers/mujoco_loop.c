/* MuJoCo's own self-collision check of many configurations. bench/mujoco_race.py compiles and calls it. */
#include <mujoco/mujoco.h>

/* `configs` is [count, nq]. `hits` [count] gets 1 where some contact touches. */
void collide_each(const mjModel *model, mjData *data, const double *configs, long count, float *hits)
{
    for (long i = 0; i < count; i++) {
        mju_copy(data->qpos, configs + i * model->nq, (int)model->nq);
        mj_kinematics(model, data);
        mj_collision(model, data);
        hits[i] = 0.0f;
        for (int contact = 0; contact < data->ncon; contact++)
            hits[i] = data->contact[contact].dist <= 0.0 ? 1.0f : hits[i];
    }
}
