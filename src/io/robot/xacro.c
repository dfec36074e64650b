/* Recognises xacro, which is not expanded here, and says how to expand it. */
#include "io/robot/robot_xml.h"

#include <strings.h>

/* Whether an unexpanded macro in this element, or the element itself, cannot add or move a link, joint or shape. */
static bool cannot_affect_collisions(const Element *element)
{
    static const char *const names[] = {"visual",       "inertial", "material",       "gazebo",   "transmission",
                                        "ros2_control", "sensor",   "xacro:property", "xacro:arg"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(element->name, names[i]) == 0)
            return true;
    return false;
}

/* Xacro once took its own elements without their prefix. */
static bool is_macro(const Element *element)
{
    return strncmp(element->name, "xacro:", 6) == 0 ||
           (strcmp(element->name, "macro") == 0 && xml_attribute(element, "name")) ||
           (strcmp(element->name, "include") == 0 && xml_attribute(element, "filename"));
}

LwStatus refuse_xacro(const Element *element, LwError *error)
{
    for (; element; element = element->next) {
        if (cannot_affect_collisions(element))
            continue;
        if (is_macro(element))
            return FAIL_INPUT(error, "line %zu: <%.60s> is a xacro macro; " EXPAND_XACRO, element->line, element->name);
        TRY(refuse_xacro(element->first_child, error));
    }
    return LW_OK;
}

LwStatus explain_xacro(LwStatus status, const LoadContext *load, const char *text, LwError *error)
{
    bool is_named = strcasecmp(path_extension(load->path), "xacro") == 0;
    if (status == LW_OK && is_named)
        warn(load, "it is read as it stands, since no macro in it can change a collision; to be sure, " EXPAND_XACRO);
    bool looks_like_xacro = is_named || strstr(text, "${") || strstr(text, "$(") || strstr(text, "<xacro:");
    if (status != LW_ERROR_INPUT || !error || !looks_like_xacro || strstr(error->message, EXPAND_XACRO))
        return status;
    LwError cause = *error;
    return FAIL_INPUT(error, "%.800s; if this is xacro, " EXPAND_XACRO, cause.message);
}
