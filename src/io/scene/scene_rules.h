/* A scene's pair rules and held objects, on their way into an environment and out of one. */
#pragma once

#include "io/scene/scene.h"

/* The keys that say how an obstacle is held and padded, as check_keys takes them. */
#define RULE_KEYS "link touch_links padding "
/* The key of an environment's list of rules. */
#define RULES "rules"

/* Notes a rule for the last environment, whose obstacles must be there by now. Its names are borrowed until
 * scene_apply_rules. With a model, they are checked against its links. */
LwStatus scene_add_rule(SceneReader *reader, LwRuleDef def, LwError *error);
LwStatus scene_apply_rules(SceneReader *reader, LwError *error);

/* Reads and applies the value of RULES, which may be NULL. */
LwStatus scene_read_rules(SceneReader *reader, const cJSON *rules, LwError *error);
/* Reads an obstacle's RULE_KEYS. The definition's touch links last until the next call. */
LwStatus scene_read_hold(SceneReader *reader, const cJSON *object, LwObstacleDef *def, LwError *error);

/* Writes the key RULES, after a comma unless it is the environment's `first`. Returns false if there is none. */
bool write_rules(FILE *stream, const Env *env, bool first);
/* Writes those of the RULE_KEYS that the obstacle needs, each after a comma. */
void write_hold(FILE *stream, const LwObstacleDef *def);
