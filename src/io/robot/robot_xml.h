/* What the readers of URDF, its Drake extensions and SRDF share. */
#pragma once

#include "io/robot/readers.h"
#include "io/text/xml.h"

typedef LwStatus RobotElementReader(const LoadContext *load, const Element *robot, LwModel *model, LwError *error);
/* Parses a document whose root is <robot>, hands that element to `read`, and copies the text to *kept_text. */
LwStatus robot_xml_read(const LoadContext *load, const char *text, RobotElementReader *read, LwModel *model,
                        char **kept_text, LwError *error);

/* Refuses the xacro, in this element and its later siblings, that could change a collision. */
LwStatus refuse_xacro(const Element *element, LwError *error);

/* Turns the model's refusal of something into an error of the file, at the element's line. */
LwStatus at_line(LwStatus status, const Element *element, LwError *error);
/* URDF lets tools add elements of their own, but a misspelt standard one would move or drop a shape. */
LwStatus refuse_misspelt_element(const Element *parent, const char *name, LwError *error);
/* Likewise for an optional attribute. `element` may be NULL. */
LwStatus refuse_misspelt_attribute(const Element *element, const char *name, LwError *error);
/* Reads the <origin> inside `parent`; the default is the identity. */
LwStatus read_origin(const LoadContext *load, const Element *parent, Pose *pose, LwError *error);
/* Returns the first child of this name, which is the one that urdfdom reads, and warns if there are more. */
const Element *only_child(const LoadContext *load, const Element *parent, const char *name);

/* Adds the shape of one <collision> to a link. */
LwStatus urdf_read_collision(const LoadContext *load, const Element *collision, int32_t link, LwModel *model,
                             LwError *error);
/* Ignores the pairs of links that the <drake:collision_filter_group> elements exclude. */
LwStatus drake_read_filter_groups(const LoadContext *load, const Element *robot, LwModel *model, LwError *error);
