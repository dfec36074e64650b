#include "robot/survey.h"

typedef enum PairFinding { UNCHECKED, CHECKED, SPHERES_OVERLAP, SOLIDS_OVERLAP } PairFinding;

/* `findings` is [links, links], of which only the entries with row <= column are used. */
static uint8_t *finding_for(const Survey *survey, uint8_t *findings, int32_t a, int32_t b)
{
    return findings + (size_t)(a < b ? a : b) * survey->model->links.count + (size_t)(a < b ? b : a);
}

static bool survey_spheres(const Survey *survey, bool find_overlaps, uint8_t *findings)
{
    const Parts *parts = survey->parts;
    find_overlaps = find_overlaps && parts->partners.count;
    bool *always = find_overlaps ? layout_always_overlapping(survey->model, survey->layout) : NULL;
    if (find_overlaps && !always)
        return false;
    for (size_t i = 0; i < parts->partners.count; i++) {
        int32_t a = parts->groups.items[parts->partners.items[i].owner].link,
                b = parts->groups.items[parts->partners.items[i].group].link;
        bool overlap = always && always[(size_t)a * survey->model->links.count + (size_t)b];
        *finding_for(survey, findings, a, b) = overlap ? SPHERES_OVERLAP : CHECKED;
    }
    free(always);
    return true;
}

static void survey_solids(const Survey *survey, uint8_t *findings)
{
    const RobotSolids *solids = survey->solids;
    for (size_t i = 0; i < solids->pairs.count; i++) {
        SolidPair pair = solids->pairs.items[i];
        int32_t a =
            i < solids->solid_pair_count ? solids->solids[pair.a].link : survey->parts->groups.items[pair.a].link;
        uint8_t *finding = finding_for(survey, findings, a, solids->solids[pair.b].link);
        *finding = *finding == UNCHECKED ? CHECKED : *finding;
    }
}

static void warn_of_overlap(const LwRobotDef *def, const char *a, const char *b, bool spheres)
{
    LwError warning;
    error_write(&warning, LW_OK,
                "the %s of the links \"%s\" and \"%s\" overlap in every sampled configuration, so every answer will be "
                "a collision; %s",
                spheres ? "spheres" : "shapes", a, b,
                spheres ? "fit with less bulge, or disable the pair in the SRDF if the real links cannot collide"
                        : "disable the pair in the SRDF if the links are meant to touch");
    def->warn(def->warn_context, warning.message);
}

LwStatus survey_pairs(const Survey *survey, const LwRobotDef *def, int32_t *count, LwError *error)
{
    const ModelLink *links = survey->model->links.items;
    int32_t link_count = (int32_t)survey->model->links.count;
    uint8_t *findings = NEW_ARRAY(uint8_t, (size_t)link_count * (size_t)link_count);
    bool ready = findings && survey_spheres(survey, def->warn != NULL, findings);
    if (ready)
        survey_solids(survey, findings);
    for (int32_t a = 0; ready && a < link_count; a++) {
        for (int32_t b = a; b < link_count; b++) {
            PairFinding finding = *finding_for(survey, findings, a, b);
            *count += finding != UNCHECKED;
            if (finding > CHECKED)
                warn_of_overlap(def, links[a].name, links[b].name, finding == SPHERES_OVERLAP);
        }
    }
    free(findings);
    return ready ? LW_OK : FAIL_MEMORY(error);
}
