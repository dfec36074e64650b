/* A model as bytes and back. */
#include "base/decode.h"
#include "base/hash.h"
#include "io/robot/archive.h"
#include "io/robot/readers.h"

#include <uniconv.h>
#include <unistr.h>

/* "LWMODEL". The format's version follows it, in the highest byte. */
#define SIGNATURE 0x4c45444f4d574cu
/* Each version is the one before, followed by what its pass_version_N passes. Version 3 also has other solids. */
enum { LATEST_VERSION = 3, VERSION_SHIFT = 56 };

static LwStatus pass_link(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    ModelLink link = archive->from ? (ModelLink){0} : model->links.items[i];
    link.name = pass_text(archive, link.name);
    PASS(archive, link.self_margin);
    archive->damaged |= !isfinite(link.self_margin);
    if (has_read(archive)) {
        TRY(model_add_link(model, link.name, error));
        model->links.items[i].self_margin = link.self_margin;
    }
    return LW_OK;
}

static void pass_joint_of_version_3(Archive *archive, ModelJoint *joint)
{
    joint->stacked = pass_index(archive, joint->stacked, 2);
    joint->whole = (LwJointType)pass_index(archive, joint->whole, LW_JOINT_FLOATING + 1);
    joint->piece = pass_index(archive, (size_t)joint->piece, (size_t)joint_piece_count(joint->whole));
    PASS(archive, joint->anchor);
    PASS(archive, joint->reference);
    PASS(archive, joint->max_velocity);
    PASS(archive, joint->rotation);
}

static LwStatus pass_joint(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    ModelJoint joint = archive->from ? (ModelJoint){0} : model->joints.items[i];
    joint.name = pass_text(archive, joint.name);
    joint.mimic = pass_text(archive, joint.mimic);
    joint.parent = pass_index(archive, (size_t)joint.parent, model->links.count);
    joint.child = pass_index(archive, (size_t)joint.child, model->links.count);
    joint.type = (LwJointType)pass_index(archive, joint.type, LW_JOINT_BALL + 1);
    joint.locked = pass_index(archive, joint.locked, 2);
    PASS(archive, joint.origin);
    PASS(archive, joint.axis);
    double *numbers[] = {&joint.lower, &joint.upper, &joint.multiplier, &joint.offset, &joint.value};
    for (size_t n = 0; n < COUNT_OF(numbers); n++)
        PASS(archive, *numbers[n]);
    if (archive->version >= 3)
        pass_joint_of_version_3(archive, &joint);
    archive->damaged |= !joint.name || !isfinite(joint.value) || joint_piece_count(joint.type) > 1;
    return has_read(archive) ? model_add_joint(model, joint, error) : LW_OK;
}

static LwStatus pass_configuration_name(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    char *name = pass_text(archive, archive->from ? NULL : model->configuration_names.items[i]);
    int32_t index;
    return has_read(archive) ? model_add_configuration_name(model, name, &index, error) : LW_OK;
}

static LwStatus pass_named_value(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    NamedValue value = archive->from ? (NamedValue){0} : model->named_values.items[i];
    value.configuration = pass_index(archive, (size_t)value.configuration, model->configuration_names.count);
    value.joint = pass_index(archive, (size_t)value.joint, model->joints.count);
    PASS(archive, value.numbers);
    return !has_read(archive) || LIST_PUSH(&model->named_values, value) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus pass_sphere(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    ModelSphere sphere = archive->from ? (ModelSphere){0} : model->spheres.items[i];
    sphere.link = pass_index(archive, (size_t)sphere.link, model->links.count);
    PASS(archive, sphere.centre);
    PASS(archive, sphere.radius);
    return has_read(archive) ? model_add_sphere(model, sphere, error) : LW_OK;
}

static LwStatus pass_pair(Archive *archive, const LwModel *model, LinkPairs *pairs, size_t i, LwError *error)
{
    LinkPair pair = archive->from ? (LinkPair){0} : pairs->items[i];
    pair.a = pass_index(archive, (size_t)pair.a, model->links.count);
    pair.b = pass_index(archive, (size_t)pair.b, model->links.count);
    return !has_read(archive) || LIST_PUSH(pairs, pair) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus pass_ignored(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    return pass_pair(archive, model, &model->ignored, i, error);
}

static LwStatus pass_enabled(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    return pass_pair(archive, model, &model->enabled, i, error);
}

static LwStatus pass_chosen(Archive *archive, LwModel *model, size_t i, LwError *error)
{
    int32_t joint = pass_index(archive, archive->from ? 0 : (size_t)model->chosen.items[i], model->joints.count);
    archive->damaged |= has_read(archive) && model->joints.items[joint].type == LW_JOINT_FIXED;
    for (size_t before = 0; before < i; before++)
        archive->damaged |= model->chosen.items[before] == joint;
    return !has_read(archive) || LIST_PUSH(&model->chosen, joint) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus pass_list(Archive *archive, LwModel *model, size_t count, PassItem *pass, LwError *error)
{
    count = (size_t)pass_index(archive, count, INT32_MAX);
    for (size_t i = 0; i < count && !archive->damaged; i++)
        TRY(pass(archive, model, i, error));
    return LW_OK;
}

static LwStatus pass_version_2(Archive *archive, LwModel *model, LwError *error)
{
    VirtualJoint *joint = &model->virtual_joint;
    CutBase *cut = &model->cut_base;
    char **texts[] = {&joint->name, &joint->parent_frame, &joint->child_link, &cut->urdf_root, &model->up_axis};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        TRY(pass_owned_text(archive, texts[i], error));
    archive->damaged |= joint->name && !(joint->parent_frame && joint->child_link);
    joint->type = (VirtualJointType)pass_index(archive, joint->type, VIRTUAL_FLOATING + 1);
    PASS(archive, cut->pose);
    cut->moves = pass_index(archive, cut->moves, 2);
    /* A flag, then each link's padding and scale, which its spheres' radii include. */
    for (size_t i = 0; archive->version == 2 && i < 1 + 2 * model->links.count; i++)
        pass_bytes(archive, &(uint32_t){0}, sizeof(uint32_t));
    for (size_t i = 0; archive->version == 2 && i < model->solids.count; i++)
        if (pass_index(archive, 0, 2) && model->solids.items[i].file)
            model->solids.items[i].def.kind = LW_CONVEX_HULL;
    return pass_list(archive, model, model->enabled.count, pass_enabled, error);
}

static LwStatus pass_version_3(Archive *archive, LwModel *model, LwError *error)
{
    model->spheres_for_world = pass_index(archive, model->spheres_for_world, 2);
    model->quaternion_order = (LwQuaternionOrder)pass_index(archive, model->quaternion_order, LW_QUATERNION_XYZW + 1);
    model->derivatives = (LwDerivatives)pass_index(archive, model->derivatives, LW_BY_PINOCCHIO_VELOCITIES + 1);
    for (ModelLink *link = model->links.items; link < model->links.items + model->links.count; link++) {
        int32_t part = pass_index(archive, (size_t)link->part, MOST_LINKS);
        bool checks_neighbours = pass_index(archive, link->checks_neighbours, 2);
        if (archive->from) {
            link->part = part;
            link->checks_neighbours = checks_neighbours;
        }
    }
    TRY(pass_list(archive, model, model->configuration_names.count, pass_configuration_name, error));
    TRY(pass_list(archive, model, model->named_values.count, pass_named_value, error));
    return pass_list(archive, model, model->solid_pairs.count, pass_solid_pair, error);
}

static LwStatus pass_model(Archive *archive, LwModel *model, LwError *error)
{
    char **texts[] = {&model->name, &model->urdf_path, &model->urdf_text, &model->srdf_text, &model->package_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        TRY(pass_owned_text(archive, texts[i], error));
    model->checks_neighbours = pass_index(archive, model->checks_neighbours, 2);
    model->has_chosen = pass_index(archive, model->has_chosen, 2);
    TRY(pass_list(archive, model, model->links.count, pass_link, error));
    TRY(pass_list(archive, model, model->joints.count, pass_joint, error));
    archive->damaged |= archive->from && !model_pieces_are_whole(model);
    TRY(pass_list(archive, model, model->spheres.count, pass_sphere, error));
    TRY(pass_list(archive, model, model->solids.count, archive->version >= 3 ? pass_solid : pass_solid_of_version_1,
                  error));
    TRY(pass_list(archive, model, model->ignored.count, pass_ignored, error));
    TRY(pass_list(archive, model, model->chosen.count, pass_chosen, error));
    TRY(archive->version >= 2 ? pass_version_2(archive, model, error) : LW_OK);
    return archive->version >= 3 ? pass_version_3(archive, model, error) : LW_OK;
}

typedef struct Header {
    uint64_t signature;
    uint64_t checksum; /* of all that follows */
} Header;

int64_t lw_model_serialize(const LwModel *model, void *bytes, int64_t room, LwError *error)
{
    if (!model)
        return index_or_none(fail_missing(error, "the model"), -1, error);
    LwModel shallow = *model;
    Archive measured = {.done = sizeof(Header), .version = LATEST_VERSION};
    pass_model(&measured, &shallow, NULL); /* only reading can fail */
    if (bytes && room < (int64_t)measured.done)
        return index_or_none(
            FAIL_ARGUMENT(error, "room is %lld, but the model needs %zu bytes", (long long)room, measured.done), -1,
            error);
    if (bytes) {
        Archive archive = {.to = (char *)bytes + sizeof(Header), .version = LATEST_VERSION};
        pass_model(&archive, &shallow, NULL);
        Header header = {SIGNATURE | archive.version << VERSION_SHIFT, hash_bytes(0, archive.to, archive.done)};
        memcpy(bytes, &header, sizeof header);
    }
    return (int64_t)measured.done;
}

/* Version 1 kept XML as its file had it, and meant Latin-1 by any that was not UTF-8. A model now keeps UTF-8. */
static LwStatus upgrade_xml(char **text, LwError *error)
{
    if (!*text)
        return LW_OK;
    File file = {*text, strlen(*text), FILE_BORROWED};
    if (u8_check((const uint8_t *)file.data, file.size)) {
        char *converted = (char *)u8_strconv_from_encoding(*text, "ISO-8859-1", iconveh_error);
        if (!converted)
            return FAIL_MEMORY(error);
        file = (File){converted, strlen(converted), FILE_ALLOCATED};
    }
    LwStatus status = file_decode(&file, (Decoding){.is_utf8 = true}, error);
    char *copy = status == LW_OK ? text_copy(file.data) : NULL;
    file_close(&file);
    TRY(status);
    free(*text);
    return (*text = copy) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_model(const char *bytes, int64_t size, LwModel *model, LwError *error)
{
    Header header = {0};
    if (!bytes)
        return FAIL_ARGUMENT(error, "bytes is NULL");
    if (size >= (int64_t)sizeof header)
        memcpy(&header, bytes, sizeof header);
    uint64_t version = header.signature >> VERSION_SHIFT;
    if (header.signature != (SIGNATURE | version << VERSION_SHIFT) || version < 1 || version > LATEST_VERSION)
        return FAIL_INPUT(error, "the bytes are not from lw_model_serialize, or from a later leeway than %s",
                          lw_version());
    Archive archive = {.from = bytes + sizeof header, .size = (size_t)size - sizeof header, .version = version};
    archive.damaged = header.checksum != hash_bytes(0, archive.from, archive.size);
    LwStatus status = pass_model(&archive, model, error);
    if (status == LW_OK && version == 1 && (status = upgrade_xml(&model->urdf_text, error)) == LW_OK)
        status = upgrade_xml(&model->srdf_text, error);
    if (status == LW_ERROR_MEMORY || (status == LW_OK && !archive.damaged && archive.done == archive.size))
        return status;
    return FAIL_INPUT(error, "the model's bytes are damaged or cut short");
}

LwModel *lw_model_deserialize(const void *bytes, int64_t size, LwError *error)
{
    LwModel *model = NEW(LwModel);
    LwStatus status = model ? read_model(bytes, size, model, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = model_load_meshes(model, NULL, NULL, error);
    if (status != LW_OK)
        lw_model_release(model);
    return handle_or_null(status, model, error);
}
