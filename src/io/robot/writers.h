/* Writing a model as URDF and SRDF. Both copy the text that was read, and change only what they must. */
#pragma once

#include "io/text/xml.h"
#include "robot/model.h"

#include <stdio.h>

/* A document that is being copied to a stream. */
typedef struct XmlEditor {
    FILE *stream;
    const char *text;
    size_t done; /* bytes that were copied or dropped */
    Element *root;
} XmlEditor;

/* `text` may be NULL, for an empty <robot> of the model's name. */
LwStatus xml_editor_begin(XmlEditor *editor, const LwModel *model, const char *text, FILE *stream, LwError *error);
/* Copies up to the element, and leaves it out with the blanks before it. */
void xml_editor_drop(XmlEditor *editor, const Element *element);
/* Between these two, what is written to the stream ends up last in the element. Start each line with "\n". */
void xml_editor_enter(XmlEditor *editor, const Element *element);
void xml_editor_leave(XmlEditor *editor, const Element *element);
/* Copies the rest. */
void xml_editor_end(XmlEditor *editor);

/* Writes ` name="value"`. */
void write_attribute(FILE *stream, const char *name, const char *value);

/* Writes the solids' meshes beside the URDF, and fills paths[solid]. The caller frees those, also after a failure. */
LwStatus urdf_save_meshes(const LwModel *model, const char *urdf_path, char **paths, LwError *error);

typedef struct UrdfSource {
    const LwModel *model;
    char **mesh_paths; /* from urdf_save_meshes */
} UrdfSource;

bool urdf_has_shapes(const LwModel *model, int32_t link);
void urdf_write_shapes(const UrdfSource *source, int32_t link, FILE *stream);
void urdf_write_origin(Pose pose, FILE *stream);

/* These take a joint, or the first piece of a planar or floating one. Writing fails only if memory runs out. */
bool urdf_needs_extra_link(const LwModel *model, const ModelJoint *joint);
bool urdf_write_joint(const LwModel *model, const ModelJoint *joint, FILE *stream);
/* Fails if the model has a name that writing its joints would make up. */
LwStatus urdf_check_extra_names(const LwModel *model, LwError *error);

/* Sets *relative to the path of some mesh or texture that the URDF names relatively, if any. The caller frees it. */
LwStatus urdf_write(const UrdfSource *source, FILE *stream, char **relative, LwError *error);
LwStatus srdf_write(const LwModel *model, FILE *stream, LwError *error);
