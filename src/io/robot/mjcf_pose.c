/* MJCF's five ways to give an orientation. */
#include "io/robot/mjcf_document.h"

/* MuJoCo takes a shorter vector for one of no length. */
#define LEAST_LENGTH 1e-14

double mjcf_normalise(double *vector, int count)
{
    double sum = 0.0;
    for (int i = 0; i < count; i++)
        sum += vector[i] * vector[i];
    double length = sum < LEAST_LENGTH * LEAST_LENGTH ? 0.0 : sqrt(sum);
    for (int i = 0; length > 0.0 && i < count; i++)
        vector[i] /= length;
    return length;
}

static Pose turn_about(const double axis[3], double angle)
{
    double sine = sin(angle / 2);
    return (Pose){0.0, 0.0, 0.0, cos(angle / 2), sine * axis[0], sine * axis[1], sine * axis[2]};
}

/* A lower-case axis turns with the frame, and an upper-case one stays in the parent. */
Pose mjcf_euler(const MjcfDocument *document, const double angles[3])
{
    Pose pose = POSE_IDENTITY;
    for (int i = 0; i < 3; i++) {
        char letter = document->euler_sequence[i];
        double axis[3] = {0.0};
        axis[letter - (letter >= 'x' ? 'x' : 'X')] = 1.0;
        Pose turn = turn_about(axis, angles[i] * document->radians_per_unit);
        pose = letter >= 'x' ? pose_times(pose, turn) : pose_times(turn, pose);
    }
    return pose;
}

/* Within 1e-7 of straight up or down, MuJoCo turns about x. */
Pose mjcf_turn_z_to(const double direction[3])
{
    double sine = hypot(direction[0], direction[1]);
    if (sine < 1e-7)
        return direction[2] > 0.0 ? POSE_IDENTITY : (Pose){.qx = 1.0};
    return turn_about((double[]){-direction[1] / sine, direction[0] / sine, 0.0}, atan2(sine, direction[2]));
}

Pose mjcf_turn_to_axes(const double x[3], const double y[3])
{
    Pose tilt = pose_facing(x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]);
    Pose untilted = pose_times(pose_inverse(tilt), pose_at(x[0], x[1], x[2]));
    return pose_times(tilt, turn_about((double[]){0.0, 0.0, 1.0}, atan2(untilted.y, untilted.x)));
}

typedef enum Way { QUAT, AXISANGLE, EULER, XYAXES, ZAXIS, WAY_COUNT } Way;

static const struct {
    const char *name;
    int count;
} ways[WAY_COUNT] = {{"quat", 4}, {"axisangle", 4}, {"euler", 3}, {"xyaxes", 6}, {"zaxis", 3}};

/* Returns false if a vector has no length. */
static bool turn_of(const MjcfDocument *document, Way way, double *numbers, Pose *turn)
{
    if (way != EULER && mjcf_normalise(numbers, way == QUAT ? 4 : 3) == 0.0)
        return false;
    if (way == XYAXES) {
        double *x = numbers, *y = numbers + 3, along = x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
        for (int i = 0; i < 3; i++)
            y[i] -= along * x[i];
        if (mjcf_normalise(y, 3) == 0.0)
            return false;
    }
    *turn = way == QUAT        ? (Pose){0.0, 0.0, 0.0, numbers[0], numbers[1], numbers[2], numbers[3]}
            : way == AXISANGLE ? turn_about(numbers, numbers[3] * document->radians_per_unit)
            : way == EULER     ? mjcf_euler(document, numbers)
            : way == XYAXES    ? mjcf_turn_to_axes(numbers, numbers + 3)
                               : mjcf_turn_z_to(numbers);
    return true;
}

static LwStatus read_turn(const MjcfDocument *document, const MjcfLayer *layer, Pose *turn, LwError *error)
{
    const char *given = NULL;
    for (; layer && !given; layer = layer->under) {
        const Element *element = layer->element;
        for (Way way = QUAT; way < WAY_COUNT; way++) {
            if (!mjcf_text(ALONE(element), ways[way].name))
                continue;
            if (given)
                return FAIL_AT(element, error, "it has both %s and %s; give one", given, ways[way].name);
            given = ways[way].name;
            double numbers[6] = {0.0};
            TRY(mjcf_numbers(layer, given, numbers, ways[way].count, error));
            if (!turn_of(document, way, numbers, turn))
                return FAIL_AT(element, error, "%s=\"%.60s\" gives no orientation", given, mjcf_text(layer, given));
        }
    }
    return LW_OK;
}

LwStatus mjcf_pose(const MjcfDocument *document, const MjcfLayer *layer, Pose *pose, LwError *error)
{
    double position[3] = {0.0};
    Pose turn = POSE_IDENTITY;
    TRY(mjcf_numbers(layer, "pos", position, 3, error));
    TRY(read_turn(document, layer, &turn, error));
    *pose = pose_times(pose_at(position[0], position[1], position[2]), turn);
    return LW_OK;
}
