#include "cli/batch.h"

#include <math.h>
#include <unistd.h>

/* The spheres in a stretch, which with all their results take about 200 MB. A run on a terminal uses shorter stretches
 * so that it can show progress, unless it is being timed. */
enum { STRETCH_SPHERES = 1 << 22, WATCHED_STRETCH_SPHERES = 1 << 17 };

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t total_rows(const Batch *batch)
{
    return batch->entries * batch->horizon * batch->per_step;
}

static Stretch stretch_from(const Batch *batch, int64_t row)
{
    int64_t spheres = isatty(STDERR_FILENO) && !batch->options->repeat ? WATCHED_STRETCH_SPHERES : STRETCH_SPHERES;
    int64_t per_entry = batch->horizon * batch->per_step, most = spheres / batch->row_weight + 1,
            entry = row / per_entry;
    if (per_entry > most && !batch->options->swept) {
        int64_t rows = least(most, per_entry - row % per_entry);
        return (Stretch){row, rows, entry, 1, 1, rows};
    }
    int64_t entries = least(per_entry > most ? 1 : most / per_entry, batch->entries - entry);
    return (Stretch){row, entries * per_entry, entry, entries, batch->horizon, batch->per_step};
}

static int32_t env_of(const Batch *batch, int64_t row)
{
    return batch->envs[row / (batch->stretch.horizon * batch->stretch.per_step)];
}

const char *batch_obstacle_name(const void *context, int64_t row, int32_t slot)
{
    const Batch *batch = context;
    return obstacle_name(batch->world, env_of(batch, row), slot);
}

const char *batch_link_name(const void *context, int64_t row, int32_t link)
{
    const Batch *batch = context;
    return link_name((Namer){batch->world, batch->robot, env_of(batch, row)}, link);
}

static void tally_stretch(Batch *batch)
{
    Tally *tally = &batch->tally;
    const float *values = batch->values;
    for (int64_t row = 0; values && row < batch->stretch.rows; row++) {
        float badness = batch->mode == DISTANCE ? -values[row] : values[row];
        tally->hits += badness > 0.0f;
        tally->bad += badness == INFINITY;
        if (!isfinite(badness))
            continue;
        tally->sum += values[row];
        if (tally->worst_row >= 0 ? badness <= tally->worst : batch->mode != DISTANCE && badness <= 0.0f)
            continue;
        tally->worst = badness;
        tally->worst_row = batch->stretch.first_row + row;
        tally->worst_env = env_of(batch, row);
        tally->worst_sides = batch->describe(batch, row);
    }
}

static void tally_contacts(Batch *batch)
{
    for (int64_t row = 0; batch->contacts.count && row < batch->stretch.rows; row++)
        contact_tally_add(&batch->tally.contacts, &batch->contacts, batch->options->contacts, row,
                          batch->stretch.first_row + row, env_of(batch, row));
}

static void warn_of_far_spheres(Batch *batch)
{
    for (int64_t row = 0; row < batch->stretch.rows && !batch->warned_far; row++) {
        const float *sphere = batch->floats + 4 * row;
        float reach = fmaxf(fabsf(sphere[0]), fmaxf(fabsf(sphere[1]), fabsf(sphere[2])));
        batch->warned_far = reach >= FAR_FROM_ORIGIN && isfinite(reach) && sphere[3] >= 0.0f;
        if (batch->warned_far)
            fprintf(stderr,
                    "leeway: warning: sphere %s is %g m from the origin, where float32 cannot hold a millimetre\n",
                    place_text(batch->stretch.first_row + row, batch->rows.array.shape, batch->axes).text, reach);
    }
}

static LwStatus run_stretch(Batch *batch, double started, LwError *error)
{
    Stretch stretch = batch->stretch;
    TRY(input_floats(&batch->rows, stretch.first_row * batch->row_width, stretch.rows * batch->row_width, batch->floats,
                     error));
    if (batch->rows.has_spheres)
        warn_of_far_spheres(batch);
    indices_read(&batch->env_idx, stretch.first_entry, stretch.entries, batch->envs);
    TRY(batch->bind(batch, error));
    int64_t repeats = batch->options->repeat ? batch->options->repeat : 1;
    for (int64_t repeat = 0; repeat < repeats; repeat++) {
        double before = seconds_now();
        TRY(batch->query(batch, error));
        batch->seconds[repeat] += seconds_now() - before;
        show_progress(started,
                      ((double)stretch.first_row + (double)stretch.rows * (double)(repeat + 1) / (double)repeats) /
                          (double)total_rows(batch));
    }
    tally_stretch(batch);
    tally_contacts(batch);
    return results_write(&batch->results, stretch.rows, error);
}

LwStatus batch_run(Batch *batch, LwError *error)
{
    const Options *options = batch->options;
    int32_t env_count = lw_world_env_count(batch->world);
    TRY(indices_open(options->env_idx, batch->entries, env_count, "environment", &batch->env_idx, error));
    TRY(switches_load(options->enable, env_count, &batch->switches, error));
    if (env_count > 1 && !options->env_idx)
        fprintf(stderr, "leeway: warning: there are %d environments, and without --env-idx only the first is used\n",
                env_count);

    Stretch largest = total_rows(batch) ? stretch_from(batch, 0) : (Stretch){0};
    batch->floats = allocate_aligned((size_t)(largest.rows * batch->row_width) * sizeof(float));
    batch->envs = NEW_ARRAY(int32_t, largest.entries);
    batch->dts = NEW_ARRAY(float, options->dt > 0.0f ? largest.entries : 0);
    batch->seconds = NEW_ARRAY(double, options->repeat);
    if (!batch->floats || !batch->envs || !batch->dts || !batch->seconds)
        return FAIL_MEMORY(error);
    for (int64_t entry = 0; options->dt > 0.0f && entry < largest.entries; entry++)
        batch->dts[entry] = options->dt;

    TRY(results_allocate(&batch->results, largest.rows, error));
    batch->results.context = batch;
    batch->tally.worst_row = -1;
    TRY(results_open(&batch->results, options, batch->rows.array.shape, batch->axes, error));
    double started = seconds_now();
    for (int64_t row = 0; row < total_rows(batch); row += batch->stretch.rows) {
        batch->stretch = stretch_from(batch, row);
        TRY(run_stretch(batch, started, error));
    }
    return results_publish(&batch->results, error);
}

void batch_close(Batch *batch)
{
    results_close(&batch->results);
    input_close(&batch->rows);
    input_close(&batch->env_idx);
    lw_world_release(batch->world);
    free(batch->switches.on);
    free(batch->floats);
    free(batch->dts);
    free(batch->envs);
    free(batch->seconds);
}

static double best_seconds(const Batch *batch)
{
    double best = batch->seconds[0];
    for (int64_t repeat = 1; repeat < batch->options->repeat; repeat++)
        best = fmin(best, batch->seconds[repeat]);
    return best;
}

bool batch_summarise(const Batch *batch, const char *noun, FILE *stream)
{
    const Tally *tally = &batch->tally;
    long long rows = total_rows(batch);
    int32_t envs = lw_world_env_count(batch->world);
    fprintf(stream, "%lld %s%s, %d environment%s, %.3g ms on %s (%s)\n", rows, noun, rows == 1 ? "" : "s", envs,
            envs == 1 ? "" : "s", 1e3 * best_seconds(batch), batch->device.name,
            batch->device.gpu < 0 ? batch->device.instruction_set : batch->device.model);
    if (batch->contacts.count)
        contact_tally_write(stream, &tally->contacts, batch->options, (Namer){batch->world, batch->robot}, noun,
                            rows ? place_text(tally->contacts.row, batch->rows.array.shape, batch->axes).text : "");
    if (rows && !batch->values)
        return false;
    fprintf(stream, "%s: %lld (%.3g%%)\n", batch->mode == COST ? "with a cost" : "colliding", (long long)tally->hits,
            rows ? 100.0 * (double)tally->hits / (double)rows : 0.0);
    if (tally->bad)
        fprintf(stream, "not finite, and so counted among them: %lld\n", (long long)tally->bad);
    if (batch->mode == COST)
        fprintf(stream, "total cost: %.6g\n", tally->sum);
    if (tally->worst_row < 0)
        return false;
    if (batch->mode == COLLIDE)
        fputs("first:", stream);
    else
        fprintf(stream, batch->mode == COST ? "highest: %.6g," : "least clearance: %.6g m,",
                batch->mode == COST ? tally->worst : -tally->worst);
    fprintf(stream, " %s %s", noun, place_text(tally->worst_row, batch->rows.array.shape, batch->axes).text);
    if (envs > 1)
        fprintf(stream, " in environment %d", tally->worst_env);
    return true;
}

void batch_print_timing(const Batch *batch, FILE *stream)
{
    if (batch->options->repeat)
        fprintf(stream, "seconds_per_query: %.6g\n", best_seconds(batch));
}
