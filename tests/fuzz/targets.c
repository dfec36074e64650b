#include "targets.h"

#include "base/array.h"
#include "base/hash.h"
#include "io/robot/readers.h"
#include "io/sensor/sensor_files.h"

#define NAMED INPUTS "/named/"

/* Whatever path an input makes up, only the files in inputs/named can be reached. */
LwStatus __real_file_open(const char *path, size_t limit, File *file, LwError *error);

LwStatus __wrap_find_file(const LoadContext *reading, const char *name, char **found, LwError *error)
{
    (void)reading;
    *found = text_format(NAMED "%s", name + path_folder_length(name));
    return *found ? LW_OK : FAIL_MEMORY(error);
}

LwStatus __wrap_file_open(const char *path, size_t limit, File *file, LwError *error)
{
    char confined[sizeof NAMED + 100];
    snprintf(confined, sizeof confined, NAMED "%s", path + path_folder_length(path));
    return __real_file_open(confined, limit, file, error);
}

void check_warning(void *context, const char *message)
{
    (void)context;
    if (strchr(message, '\n') || strchr(message, '\x1b'))
        abort();
}

/* Whatever was read must also give answers that are numbers. */
static LwStatus query(LwWorld *world, LwError *error)
{
    static const float spheres[] = {0.1f, 0.1f, 0.1f, 0.01f, 2.0f, -1.0f, 0.5f, 0.1f};
    TRY(lw_world_commit(world, error));
    LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = spheres, .batch = 2), error);
    LwStatus status = lw_query_distance(world, buffer, NULL, error);
    for (int i = 0; status == LW_OK && i < 2; i++)
        if (isnan(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[i]))
            abort();
    lw_buffer_release(buffer);
    return status;
}

static LwDevice *open_cpu(LwError *error)
{
    return lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), error);
}

typedef LwStatus ReadSoup(File *file, Soup *soup, LwError *error);

static LwStatus parse_soup(ReadSoup *read, File *file, LwError *error)
{
    Soup soup = {0};
    LwMesh *mesh = NULL;
    LwCloud *cloud = NULL;
    LwStatus status = read(file, &soup, error);
    if (status == LW_OK)
        status = soup.faces.count ? soup_to_mesh(&soup, &mesh, error) : soup_to_cloud(&soup, &cloud, error);
    soup_free(&soup);
    lw_mesh_release(mesh);
    lw_cloud_release(cloud);
    return status;
}

static LwStatus parse_stl(File *file, LwError *error)
{
    return parse_soup(stl_read, file, error);
}

static LwStatus parse_obj(File *file, LwError *error)
{
    return parse_soup(obj_read, file, error);
}

static LwStatus parse_ply(File *file, LwError *error)
{
    return parse_soup(ply_read, file, error);
}

static LwStatus parse_pcd(File *file, LwError *error)
{
    return parse_soup(pcd_read, file, error);
}

static LwStatus parse_msh(File *file, LwError *error)
{
    return parse_soup(msh_read, file, error);
}

static LwStatus parse_npy(File *file, LwError *error)
{
    Array array;
    TRY(npy_parse(file, &array, error));
    float *floats = NEW_ARRAY(float, array.count);
    if (!floats)
        return FAIL_MEMORY(error);
    array_to_floats(&array, 0, array.count, floats);
    free(floats);
    return LW_OK;
}

static LwStatus parse_scene(const char *name, LwModel *model, File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    LwDevice *device = open_cpu(error);
    LwWorld *world = lw_world_create(device, NULL, error);
    LwStatus status = lw_world_read(
        world, LW_DEF(LwSceneDef, .path = name, .text = file->data, .warn = check_warning, .model = model), error);
    if (status == LW_OK)
        status = query(world, error);
    lw_world_release(world);
    lw_device_release(device);
    return status;
}

static LwStatus parse_json(File *file, LwError *error)
{
    return parse_scene("scene.json", NULL, file, error);
}

static LwStatus parse_yaml(File *file, LwError *error)
{
    return parse_scene("scene.yaml", NULL, file, error);
}

/* A scene for a robot. */
static LwStatus parse_moveit(File *file, LwError *error)
{
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = "robot.urdf"), error);
    LwStatus status = model ? parse_scene("scene.yaml", model, file, error) : LW_ERROR_SYSTEM;
    lw_model_release(model);
    return status;
}

/* MoveIt's .scene text, or a URDF. */
static LwStatus parse_other_scene(File *file, LwError *error)
{
    return parse_scene("cell.scene", NULL, file, error);
}

/* As a robot, and then as the scene for that robot. */
static LwStatus parse_mjcf(File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    LwError why;
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .text = file->data, .warn = check_warning), &why);
    LwStatus status = parse_scene("scene.xml", model, file, error);
    if (!model)
        status = (*error = why).status;
    lw_model_release(model);
    return status;
}

static LwStatus parse_model(const char *urdf, File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    LwModel *model =
        lw_model_create(LW_DEF(LwModelDef, .text = file->data, .urdf = urdf, .warn = check_warning), error);
    LwStatus status = model ? LW_OK : error->status;
    lw_model_release(model);
    return status;
}

static LwStatus parse_urdf(File *file, LwError *error)
{
    return parse_model(NULL, file, error);
}

static LwStatus parse_config(File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    return parse_model(file->data[strspn(file->data, " \t\r\n")] == '<' ? NULL : "robot.urdf", file, error);
}

/* What was mounted must also make a robot. */
static LwStatus parse_assembly(File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .text = file->data, .warn = check_warning), error);
    if (!model)
        return error->status;
    LwDevice *device = open_cpu(NULL);
    lw_robot_release(lw_robot_create(device, model, NULL, NULL));
    lw_device_release(device);
    lw_model_release(model);
    return LW_OK;
}

static LwStatus parse_srdf(File *file, LwError *error)
{
    TRY(file_to_text(file, error));
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = "robot.urdf"), error);
    LwStatus status =
        model ? srdf_read(&(LoadContext){"srdf", .warn = check_warning}, file->data, model, error) : LW_ERROR_SYSTEM;
    lw_model_release(model);
    return status;
}

/* The checksum in the second word is put right, or no changed input would get past it. */
static LwStatus parse_model_bytes(File *file, LwError *error)
{
    const size_t word = sizeof(uint64_t);
    char *bytes = malloc(file->size + !file->size);
    if (!bytes)
        return FAIL_MEMORY(error);
    memcpy(bytes, file->data, file->size);
    if (file->size >= 2 * word)
        memcpy(bytes + word, &(uint64_t){hash_bytes(0, bytes + 2 * word, file->size - 2 * word)}, word);
    LwModel *model = lw_model_deserialize(bytes, (int64_t)file->size, error);
    free(bytes);
    if (!model)
        return error->status;
    LwDevice *device = open_cpu(NULL);
    lw_robot_release(lw_robot_create(device, model, NULL, NULL));
    lw_device_release(device);
    lw_model_release(model);
    return LW_OK;
}

const Target targets[] = {
    {"stl", parse_stl},       {"obj", parse_obj},           {"ply", parse_ply},           {"pcd", parse_pcd},
    {"msh", parse_msh},       {"npy", parse_npy},           {"table", parse_table},       {"json", parse_json},
    {"yaml", parse_yaml},     {"scene", parse_other_scene}, {"mjcf", parse_mjcf},         {"urdf", parse_urdf},
    {"srdf", parse_srdf},     {"config", parse_config},     {"assembly", parse_assembly}, {"model", parse_model_bytes},
    {"moveit", parse_moveit}, {"octomap", parse_octomap},   {"map", parse_saved_map},     {NULL}};

bool target_reads(const Target *target, const void *data, size_t size, LwError *error)
{
    File file = {size ? data : "", size, FILE_BORROWED};
    *error = (LwError){0};
    LwStatus status = target->parse(&file, error);
    file_close(&file);
    if (status != LW_OK && (status != LW_ERROR_INPUT || error->status != status || !error->message[0])) {
        fprintf(stderr, "%s: status %d: %s\n", target->name, status, error->message);
        abort();
    }
    return status == LW_OK;
}
