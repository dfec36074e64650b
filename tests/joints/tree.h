/* A robot with joints of every type as plain data, and its kinematics by brute force in double precision. */
#pragma once

#include "support/devices.h"
#include "support/space.h"

enum { MOST_TREE_JOINTS = 16, MOST_NUMBERS = 40 };

/* Metres, for a robot about a metre across. */
#define ACCURACY 2e-5

typedef struct TreeJoint {
    LwJointDef def;
    int link;
    int number, velocity; /* its first; those of its leader if it mimics */
} TreeJoint;

/* Each link has one sphere, and all pairs of them are checked but those of neighbours. */
typedef struct TreeLink {
    int parent;
    float pose[7], sphere[4];
} TreeLink;

typedef struct Tree {
    TreeLink links[MOST_TREE_JOINTS];
    TreeJoint joints[MOST_TREE_JOINTS];
    int link_count, joint_count, number_count, velocity_count;
    LwQuaternionOrder order;
    LwDerivatives derivatives;
} Tree;

/* A floating body with two limbs: balls, a planar joint, two joints on one link, anchors, references and a mimic. */
Tree *random_tree(LwQuaternionOrder order, LwDerivatives derivatives);
LwModel *tree_model(const Tree *tree);
/* [count, numbers]. The quaternions have any length and sign. */
float *random_tree_configs(const Tree *tree, int count);
int tree_derivative_count(const Tree *tree);

typedef struct Config {
    double q[MOST_NUMBERS];
} Config;

Config config_at(const Tree *tree, const float *numbers);
/* Moved by `step` along one column of a gradient, as the tree's convention for derivatives says. */
Config config_stepped(const Tree *tree, Config config, int column, double step);
/* At a time from 0 to 1 along an edge. */
Config config_between(const Tree *tree, Config start, Config end, double time);
Motion exact_link(const Tree *tree, const Config *config, int link);
Point exact_centre(const Tree *tree, const Config *config, int link);
/* The least clearance between two of the tree's spheres. */
double exact_self_distance(const Tree *tree, const Config *config);

/* Releases the model. */
LwRobot *robot_of(LwDevice *device, LwModel *model);
/* Committed, with a sphere for each row of `spheres`, [count, 4]. */
LwWorld *world_of_spheres(LwDevice *device, const float *spheres, int count);
LwRobotBuffer *buffer_of(LwRobot *robot, LwRobotBufferDef def, uint64_t want);
