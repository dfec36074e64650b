"""The structs of include/leeway/. tests/python/test_headers.py holds them against the headers."""

import ctypes
from typing import Any

TYPES: dict[str, Any] = {
    "void": None,
    "pointer": ctypes.c_void_p,
    "text": ctypes.c_char_p,
    "size": ctypes.c_size_t,
    "i32": ctypes.c_int32,
    "u32": ctypes.c_uint32,
    "i64": ctypes.c_int64,
    "u64": ctypes.c_uint64,
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
    "xyz": ctypes.c_float * 3,
    "pose": ctypes.c_float * 7,
    "message": ctypes.c_char * 1016,
    "warn": ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p),
    "progress": ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_double),
}


def _struct(name: str, declaration: str) -> Any:
    """Makes a ctypes structure from "type field field; type field ..."."""
    groups = [group.split() for group in declaration.split(";")]
    fields = [(field, TYPES[kind]) for kind, *names in groups for field in names]
    return type(name, (ctypes.Structure,), {"_fields_": fields, "__slots__": ()})


def _sized(name: str, declaration: str) -> Any:
    return _struct(name, "size size;" + declaration)


LwError = _struct("LwError", "u32 status internal; message message")
LwDeviceDef = _sized("LwDeviceDef", "text name instruction_set; i64 threads")
LwDeviceInfo = _sized("LwDeviceInfo", "text name model instruction_set; i32 threads gpu")

LwMeshDef = _sized("LwMeshDef", "pointer vertices faces; i64 vertex_count face_count")
LwMeshFileDef = _sized("LwMeshFileDef", "text path up_axis; warn warn; pointer warn_context")
LwHeightsDef = _sized("LwHeightsDef", "pointer heights; i32 nx ny; f64 cell_size")
LwMeshInfo = _sized(
    "LwMeshInfo", "pointer vertices faces; i64 vertex_count face_count boundary_edge_count bytes; xyz low high"
)
LwCloudDef = _sized(
    "LwCloudDef",
    """pointer points; i64 point_count; pointer depth; u32 depth_type; f32 depth_scale; i32 width height;
    f32 fx fy cx cy max_depth; pose sensor_pose; f32 exclude_margin; i32 exclude_count; pointer exclude_spheres""",
)
LwCloudInfo = _sized("LwCloudInfo", "pointer x y z; i64 point_count bytes")
LwVoxelValues = _sized("LwVoxelValues", "pointer values; u32 type memory; pointer stream")
LwVoxelsDef = _sized("LwVoxelsDef", "i32 nx ny nz; f32 voxel_size unobserved; u32 flags; pointer values")

LwWorldDef = _sized("LwWorldDef", "i64 env_count")
LwSceneDef = _sized(
    "LwSceneDef",
    """text path text; i64 first_env; text package_path; warn warn; pointer warn_context model base_poses;
    i64 base_count""",
)
LwObstacleDef = _sized(
    "LwObstacleDef",
    """text name; u32 kind flags groups; pose pose; xyz dims; f32 radius height; xyz base tip scale;
    pointer mesh voxels cloud; xyz radii; u32 reserved; text link; pointer touch_links; i32 touch_link_count;
    f32 padding""",
)
LwRuleDef = _sized(
    "LwRuleDef",
    "text a b; u32 verdict; f32 margin padding; u32 flags; pointer robot envs; i64 env_count; u32 a_kind b_kind",
)
LwGraspDef = _sized(
    "LwGraspDef",
    """pointer robot; text name link; pointer touch_links; i64 touch_link_count; pointer configs; i64 config_count;
    pointer envs; i64 env_count; pointer base_poses; i64 base_count""",
)
LwKindInfo = _sized("LwKindInfo", "text name; u32 fields traits")
LwPosesDef = _sized("LwPosesDef", "pointer poses envs slots; i32 env_count slot_count; u64 memory; pointer stream")

LwOutput = _sized(
    "LwOutput",
    """pointer value gradient gradient_next obstacle; u64 omit; i64 contact_capacity;
    pointer contact_count contact_distance contact_points contact_normal contact_slope contact_obstacle
    gradient_radius""",
)
LwBufferDef = _sized(
    "LwBufferDef",
    """pointer spheres; i64 batch horizon sphere_count; pointer batch_env_idx enable_obs_env;
    i32 enable_env_count enable_slot_count; pointer sphere_mask; i64 mask_count; pointer dt; u32 flags memory;
    u64 checkers; pointer out_buffer out_buffer_prim out_buffer_mesh out_buffer_voxel out_buffer_cloud""",
)
LwQueryDef = _sized("LwQueryDef", "f32 activation weight max_distance; u32 flags; pointer stream; f64 margin")
LwBakeDef = _sized(
    "LwBakeDef",
    """pointer values; i32 nx ny nz env; f32 voxel_size; pose pose; f64 max_distance; progress progress;
    pointer progress_context""",
)

LwModelDef = _sized(
    "LwModelDef",
    "text path text srdf urdf package_path; warn warn; pointer warn_context; u64 joint_order; text up_axis",
)
LwModelInfo = _sized("LwModelInfo", "text name; i32 link_count joint_count sphere_count solid_count")
LwLinkDef = _sized(
    "LwLinkDef",
    """text name parent joint mimic; u32 type; pose pose; xyz axis; f32 lower upper multiplier offset;
    i32 sphere_count; pointer spheres; f64 max_velocity""",
)
LwJointDef = _sized(
    "LwJointDef",
    """text name link mimic; u32 type; xyz axis anchor; f32 reference lower upper multiplier offset;
    f64 max_velocity""",
)
LwMountDef = _sized("LwMountDef", "pointer part; text prefix link; pose pose; u32 type")
LwJointInfo = _sized(
    "LwJointInfo",
    """pointer names types first_numbers first_velocities velocity_limits neutral configuration_names configurations;
    i32 count number_count velocity_count derivative_count; i64 configuration_count;
    u32 quaternion_order derivatives""",
)

LwRobotDef = _sized("LwRobotDef", "warn warn; pointer warn_context")
LwRobotInfo = _sized(
    "LwRobotInfo",
    """pointer joint_names limits link_names spheres sphere_links;
    i32 joint_count link_count sphere_count checked_link_pairs; pointer joint_types solids solid_links;
    i64 solid_count""",
)
LwRobotOutput = _sized(
    "LwRobotOutput",
    """u64 want; pointer value value_world value_self gradient gradient_next world_contact self_contact
    outside_limits link_poses spheres fraction goal_choice; i64 contact_capacity; pointer contact_count
    contact_distance contact_points contact_normal contact_slope contact_jacobian contact_obstacle contact_links
    contact_shapes link_jacobians held_spheres base_gradient held_gradient held_gradient_next""",
)
LwAttachments = _sized("LwAttachments", "pointer spheres links may_touch; i32 env_count count; u64 flags")
LwGoals = _sized("LwGoals", "pointer poses goal_idx links weights; i32 goal_count choice_count; i64 link_count")
LwRobotBufferDef = _sized(
    "LwRobotBufferDef",
    """pointer configs; i64 batch horizon; pointer batch_env_idx enable_obs_env;
    i32 enable_env_count enable_slot_count; pointer sphere_mask dt base_poses; i64 base_count;
    pointer attachments goals; u32 flags memory; u64 checkers; pointer out_buffer; i64 mask_count""",
)
LwRobotQueryDef = _sized(
    "LwRobotQueryDef",
    "f32 activation weight max_distance; u32 flags; pointer stream; f32 self_activation tolerance; f64 margin",
)

LwMapDef = _sized(
    "LwMapDef", "i32 nx ny nz; f32 voxel_size; pose pose; f32 max_distance; i32 frames_to_clear; u32 flags"
)
LwMapShapes = _sized("LwMapShapes", "pointer robot config base_pose world; i32 env; u32 memory; pointer obstacle next")
LwFrameDef = _sized(
    "LwFrameDef",
    """pointer depth; u32 depth_type; f32 depth_scale; i32 width height; f32 fx fy cx cy; pointer points;
    i64 point_count; xyz origin; f32 ray_gap min_depth max_depth; pose pose; f32 padding; pointer exclude device_pose;
    u32 memory flags; pointer stream; warn warn; pointer warn_context""",
)
LwClearDef = _sized("LwClearDef", "pointer shapes; f64 padding; u32 memory flags; pointer stream")
LwMapCounts = _sized("LwMapCounts", "i64 frames frames_skipped points_fused points_excluded points_outside bytes")

LwFitDef = _sized(
    "LwFitDef",
    """i32 sphere_count; f32 bulge; pointer left_out links link_bulges; i32 left_out_count link_count; i64 threads;
    warn warn; pointer warn_context; progress progress; pointer progress_context; u32 aim flags""",
)
LwFitInfo = _sized(
    "LwFitInfo",
    """pointer spheres link_names link_sphere_counts link_bulges; i32 sphere_count link_count; f64 bulge;
    f64 free_share loss; pointer tight_pairs tight_pair_losses disabled_pairs;
    i32 tight_pair_count disabled_pair_count""",
)
LwModelSaveDef = _sized("LwModelSaveDef", "text urdf srdf; warn warn; pointer warn_context")

LwRenderReport = _sized(
    "LwRenderReport",
    """i64 sphere_count colliding_count unusable_count;
    f32 least_clearance azimuth elevation pixel_size clearance_scale contour_step""",
)
LwRenderDef = _sized(
    "LwRenderDef",
    """pointer pixels; i32 width height; pointer spheres; i64 sphere_count; pointer robot configs; i64 config_count;
    pointer hidden; i32 hidden_count env; u32 view; f32 azimuth elevation slice_position zoom clearance_scale;
    progress progress; pointer progress_context report""",
)
