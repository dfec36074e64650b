/* A distance or a cost must be the CPU's. A verdict may differ only where the CPU's own distances show the row to be
 * near contact. Gradients and names may differ in a few rows, where two things are equally near. */
#include "compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDING 1e-4f /* metres, or a share of a larger value */
#define SLOPE_ROUNDING 0.02f
#define EDGE_TOLERANCE 1e-3f /* the library's default */
#define FRACTION_ROUNDING 1e-4f
enum { EDGE_SAMPLES = 2048, ROWS_FOR_EACH_TIE = 200, FEWEST_ROWS_FOR_A_TIE = 8 };

typedef union Word {
    float real;
    int32_t integer;
} Word;

static bool floats_agree(float got, float wanted, float tolerance)
{
    return got == wanted || (isfinite(got) && fabsf(got - wanted) <= tolerance * fmaxf(1, fabsf(got)));
}

static bool poses_agree(const Word *got, const Word *wanted, int64_t width)
{
    for (const Word *end = got + width; got < end; got += 7, wanted += 7) {
        float turn = 0;
        for (int i = 3; i < 7; i++)
            turn += got[i].real * wanted[i].real;
        for (int i = 0; i < 7; i++)
            if (!floats_agree(i >= 3 && turn < 0 ? -got[i].real : got[i].real, wanted[i].real, ROUNDING))
                return false;
    }
    return true;
}

static bool rows_agree(const Output *output, const Word *got, const Word *wanted)
{
    if (output->kind == POSES)
        return poses_agree(got, wanted, output->width);
    for (int64_t i = 0; i < output->width; i++) {
        bool same = output->kind == MEASURE    ? floats_agree(got[i].real, wanted[i].real, ROUNDING)
                    : output->kind == SLOPE    ? floats_agree(got[i].real, wanted[i].real, SLOPE_ROUNDING)
                    : output->kind == FRACTION ? floats_agree(got[i].real, wanted[i].real, FRACTION_ROUNDING)
                    : output->kind == WITNESS  ? (got[i].integer < 0) == (wanted[i].integer < 0)
                                               : got[i].integer == wanted[i].integer;
        if (!same)
            return false;
    }
    return true;
}

/* The CPU's distances for a batch, bound as `expected` is: the combined ones if `part` is 0, and else those of the
 * checker, the world or the robot itself that has this place among the values. The caller frees them. */
static float *clearances(const Query *expected, const Batch *batch, int part)
{
    QuerySpec spec = expected->spec;
    spec.mode = DISTANCE;
    Query query = query_bind(expected->scenario, batch, spec);
    query_run(&query, NULL);
    const Output *output = query.outputs;
    while (output->kind != MEASURE || part--)
        output++;
    float *values = duplicate(output->array, workload_count(&batch->shape), sizeof *values);
    query_release(&query);
    return values;
}

/* The least clearance of samples along an edge up to `fraction`, and the most that it changes between two. */
typedef struct Approach {
    float least, step;
} Approach;

static Approach approach(const Query *expected, int64_t edge, float fraction)
{
    const Workload *edges = &expected->batch->shape;
    int64_t joints = edges->width / 2;
    const float *start = edges->values + edge * edges->width, *end = start + joints;
    Batch samples = {{.input = INPUT_CONFIGS,
                      .values = allocate((EDGE_SAMPLES + 1) * joints, sizeof(float)),
                      .env_idx = edges->env_idx + edge / edges->horizon,
                      .batch = 1,
                      .horizon = EDGE_SAMPLES + 1,
                      .sphere_count = 1,
                      .width = joints},
                     LW_MEMORY_HOST};
    for (int64_t i = 0; i <= EDGE_SAMPLES; i++)
        for (int64_t joint = 0; joint < joints; joint++)
            samples.shape.values[i * joints + joint] =
                start[joint] + (end[joint] - start[joint]) * fraction * (float)i / EDGE_SAMPLES;
    float *values = clearances(expected, &samples, 0);
    Approach found = {values[0], 0};
    for (int i = 1; i <= EDGE_SAMPLES; i++)
        found = (Approach){fminf(found.least, values[i]), fmaxf(found.step, fabsf(values[i] - values[i - 1]))};
    free(values);
    free(samples.shape.values);
    return found;
}

/* A free edge, or the part of one before `fraction`, has no sample that collides. A blocked one comes near to it. */
static bool edge_is_defensible(const Query *expected, int64_t edge, bool blocked, float fraction, bool claims_free)
{
    if (!(fraction >= 0 && fraction <= 1))
        return false;
    Approach found = approach(expected, edge, fraction);
    float clearance = found.least - expected->spec.activation;
    return (!claims_free || clearance >= -ROUNDING) &&
           (!blocked || clearance <= EDGE_TOLERANCE + expected->scenario->caution + found.step + ROUNDING);
}

/* The rows of one output of the GPU's, beside what can excuse a difference. */
typedef struct Judge {
    const Query *expected;
    const Word *verdicts; /* the GPU's, if the query has any */
    int part;             /* how many outputs of verdicts came before this one */
    float *clearances;    /* the CPU's for this output, once they are needed */
} Judge;

static float clearance_of(Judge *judge, int64_t row)
{
    if (!judge->clearances)
        judge->clearances = clearances(judge->expected, judge->expected->batch, judge->part);
    return judge->clearances[row];
}

/* Solids that overlap have no one right depth, so two answers need only agree that they overlap. */
static bool is_another_depth(Judge *judge, OutputKind kind, int64_t row, float got)
{
    const LwRobotInfo *robot = lw_robot_info(judge->expected->scenario->workload.robot);
    bool overlaps =
        kind != MEASURE || (isfinite(got) && (judge->expected->spec.mode == COST ? got > 0 : got < ROUNDING));
    return robot && robot->solid_count && overlaps && clearance_of(judge, row) < 0;
}

static bool is_excused(Judge *judge, OutputKind kind, int64_t row, float got)
{
    const Query *expected = judge->expected;
    if (expected->spec.mode <= CONTACTS && expected->spec.mode != COLLIDE)
        return is_another_depth(judge, kind, row, got);
    if (kind == FRACTION)
        return edge_is_defensible(expected, row, judge->verdicts[row].real != 0, got, got > 0);
    if (kind != VERDICT || (got != 0 && got != 1))
        return false;
    if (expected->spec.mode == EDGES)
        return edge_is_defensible(expected, row, got != 0, 1, got == 0);
    float caution = expected->spec.swept ? expected->scenario->caution : 0;
    return fabsf(clearance_of(judge, row) - expected->spec.activation) <= ROUNDING + caution;
}

/* Contacts that are equally near may come in either order, and the last may tie with one that is not listed. Those are
 * judged by their distances alone, so the rest of them is replaced with the CPU's. */
static void excuse_ties(const Query *expected, const Output *wanted, Word *got)
{
    const float *distances = expected->outputs[1].array;
    int64_t width = wanted->width / CONTACT_ROWS, count = workload_count(&expected->batch->shape) * CONTACT_ROWS;
    for (int64_t i = 0; i < count; i++) {
        int64_t rank = i % CONTACT_ROWS;
        if (rank == CONTACT_ROWS - 1 || distances[i + 1] - distances[i] < ROUNDING ||
            (rank && distances[i] - distances[i - 1] < ROUNDING))
            memcpy(got + i * width, (const Word *)wanted->array + i * width, (size_t)width * sizeof *got);
    }
}

static bool output_agrees(const char *who, Judge *judge, const Output *wanted, const Word *got)
{
    int64_t rows = workload_count(&judge->expected->batch->shape), wrong = 0, first = 0;
    for (int64_t row = 0; row < rows; row++) {
        const Word *own = got + row * wanted->width;
        if (!rows_agree(wanted, own, (const Word *)wanted->array + row * wanted->width) &&
            !is_excused(judge, wanted->kind, row, own->real))
            first = wrong++ ? first : row;
    }
    bool may_tie = wanted->kind == SLOPE || wanted->kind == IDENTITY || wanted->kind == WITNESS;
    if (wrong <= (may_tie && rows >= FEWEST_ROWS_FOR_A_TIE ? 1 + rows / ROWS_FOR_EACH_TIE : 0))
        return true;
    printf("MISMATCH: %s, %s: %s and the CPU differ in %s in %lld of %lld rows, first in row %lld\n",
           judge->expected->scenario->name, spec_name(judge->expected->spec).text, who, wanted->name, (long long)wrong,
           (long long)rows, (long long)first);
    return false;
}

bool outputs_agree(const char *who, const Output *outputs, int count, int64_t first_row, const Query *expected)
{
    int64_t rows = workload_count(&expected->batch->shape);
    Word *got[MOST_OUTPUTS] = {0};
    Judge judge = {expected};
    bool agree = true;
    for (int i = 0; i < count; i++) {
        const Output *wanted = expected->outputs + i;
        got[i] = allocate(rows * wanted->width, sizeof(Word));
        copy_bytes(got[i], (const Word *)outputs[i].array + first_row * wanted->width,
                   (size_t)(rows * wanted->width) * sizeof(Word));
        if (wanted->is_list)
            excuse_ties(expected, wanted, got[i]);
        judge.verdicts = got[0];
        agree &= output_agrees(who, &judge, wanted, got[i]);
        judge.part += wanted->kind == VERDICT;
        free(judge.clearances);
        judge.clearances = NULL;
    }
    for (int i = 0; i < count; i++)
        free(got[i]);
    return agree;
}
