/* A robot's checked pairs of links in a fixed set of sampled configurations: where the real shapes overlap, and where
 * only the spheres do. Links are numbered as the parts are. */
#pragma once

#include "cpu/solid_pair.h"
#include "fit/part.h"
#include "robot/model.h"

typedef struct SurveyedLink SurveyedLink;

typedef struct SurveyedPair {
    int32_t a, b;
    float loss; /* the share of the free samples in which the two links' spheres overlap */
} SurveyedPair;

typedef struct SelfSurvey {
    LwModel model; /* a shallow copy, which checks the pairs that a saved one would */
    Layout layout;
    Part *parts;
    SurveyedLink *links;
    size_t count;
    Pose *poses; /* of the model's links */
    FitTask *task;
    CpuSolidKernel *distance;

    LIST(SurveyedPair) pairs;
    LinkPairs stuck;             /* no longer among `pairs`: their real shapes overlap in every sample */
    LIST(uint32_t) free_samples; /* those in which no real shapes of `pairs` overlap */
    float loss;                  /* the share of them in which the spheres of any pair overlap */
} SelfSurvey;

enum { SURVEY_SAMPLES = 5000 };

/* Looks at the real shapes. `links` has the model's link of each part. Free the survey even if this fails. */
bool self_survey_start(SelfSurvey *survey, const LwModel *model, Part *parts, const int32_t *links, size_t count,
                       FitTask *task);
/* Sets the losses from the parts' present spheres. It may also add where they overlap to the parts' pinches. */
bool self_survey_spheres(SelfSurvey *survey, bool notes_pinches);
void self_survey_free(SelfSurvey *survey);
