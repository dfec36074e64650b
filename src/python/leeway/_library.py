"""Loads libleeway.so and declares its functions. ctypes releases the GIL around every call."""

import ctypes
import os
from pathlib import Path
from typing import Any

from ._structs import TYPES

LIBRARY_PATH = Path(os.environ.get("LEEWAY_LIBRARY") or Path(__file__).parent / "native" / "libleeway.so.0").absolute()

# The result, then the arguments. An LwError * is the last pointer.
SIGNATURES = {
    "lw_version": "text",
    "lw_device_create": "pointer pointer pointer",
    "lw_device_release": "void pointer",
    "lw_device_info": "pointer pointer",
    "lw_stream_is_capturing": "i32 pointer pointer pointer",
    "lw_gpu_count": "i32 pointer",
    "lw_gpu_architectures": "text",
    "lw_mesh_create": "pointer pointer pointer",
    "lw_mesh_read": "pointer pointer pointer",
    "lw_mesh_load": "pointer text pointer",
    "lw_mesh_from_heights": "pointer pointer pointer",
    "lw_mesh_convex_hull": "pointer pointer i64 pointer",
    "lw_mesh_retain": "pointer pointer",
    "lw_mesh_release": "void pointer",
    "lw_mesh_info": "pointer pointer",
    "lw_cloud_create": "pointer pointer pointer",
    "lw_cloud_load": "pointer text pointer",
    "lw_cloud_retain": "pointer pointer",
    "lw_cloud_release": "void pointer",
    "lw_cloud_info": "pointer pointer",
    "lw_voxels_create": "pointer pointer pointer pointer",
    "lw_voxels_retain": "pointer pointer",
    "lw_voxels_release": "void pointer",
    "lw_voxels_info": "pointer pointer",
    "lw_voxels_set": "u32 pointer pointer pointer",
    "lw_voxels_get": "u32 pointer pointer pointer",
    "lw_world_create": "pointer pointer pointer pointer",
    "lw_world_load": "pointer pointer text pointer",
    "lw_world_release": "void pointer",
    "lw_world_read": "u32 pointer pointer pointer",
    "lw_world_save": "u32 pointer text pointer",
    "lw_world_commit": "u32 pointer pointer",
    "lw_world_set_stream": "u32 pointer pointer pointer",
    "lw_world_begin_edits": "u32 pointer pointer",
    "lw_world_keep_edits": "u32 pointer pointer",
    "lw_world_undo_edits": "u32 pointer pointer",
    "lw_world_slot_count": "i64 pointer i32",
    "lw_world_device": "pointer pointer",
    "lw_world_env_count": "i32 pointer",
    "lw_world_add_env": "i32 pointer pointer",
    "lw_world_duplicate_env": "i32 pointer i32 pointer",
    "lw_world_clear_env": "u32 pointer i32 pointer",
    "lw_world_set_poses": "u32 pointer pointer pointer",
    "lw_world_set_rule": "u32 pointer pointer pointer",
    "lw_world_next_rule": "i64 pointer i32 i64 pointer",
    "lw_world_attach": "u32 pointer pointer pointer",
    "lw_world_detach": "u32 pointer pointer pointer",
    "lw_world_bake": "u32 pointer pointer pointer",
    "lw_world_render": "u32 pointer pointer pointer",
    "lw_map_create": "pointer pointer pointer pointer",
    "lw_map_release": "void pointer",
    "lw_map_info": "pointer pointer",
    "lw_map_field": "pointer pointer",
    "lw_map_add_frame": "u32 pointer pointer pointer",
    "lw_map_clear": "u32 pointer pointer pointer",
    "lw_map_reset": "u32 pointer pointer",
    "lw_map_get_cells": "u32 pointer pointer pointer",
    "lw_map_get_counts": "u32 pointer pointer pointer",
    "lw_map_save": "u32 pointer text pointer",
    "lw_map_load": "pointer pointer text pointer",
    "lw_obstacle_add_map": "i32 pointer i32 pointer text pointer",
    "lw_mesh_load_octomap": "pointer text pointer",
    "lw_kind_info": "pointer u32",
    "lw_obstacle_add": "i32 pointer i32 pointer pointer",
    "lw_obstacle_find": "i32 pointer i32 text pointer",
    "lw_obstacle_next": "i32 pointer i32 i32",
    "lw_obstacle_get": "u32 pointer i32 i32 pointer pointer",
    "lw_obstacle_set": "u32 pointer i32 i32 pointer pointer",
    "lw_obstacle_move": "u32 pointer i32 i32 pointer pointer",
    "lw_obstacle_enable": "u32 pointer i32 i32 i32 pointer",
    "lw_obstacle_remove": "u32 pointer i32 i32 pointer",
    "lw_buffer_create": "pointer pointer pointer pointer",
    "lw_buffer_bind": "u32 pointer pointer pointer",
    "lw_buffer_release": "void pointer",
    "lw_buffer_output": "pointer pointer u32",
    "lw_query_distance": "u32 pointer pointer pointer pointer",
    "lw_query_cost": "u32 pointer pointer pointer pointer",
    "lw_query_collide": "u32 pointer pointer pointer pointer",
    "lw_query_contacts": "u32 pointer pointer pointer pointer",
    "lw_model_create": "pointer pointer pointer",
    "lw_model_release": "void pointer",
    "lw_model_info": "u32 pointer pointer pointer",
    "lw_model_add_link": "u32 pointer pointer pointer",
    "lw_model_add_shape": "u32 pointer text pointer pointer",
    "lw_model_set_self_shapes": "u32 pointer pointer pointer",
    "lw_model_checked_pairs": "i64 pointer pointer i64 pointer",
    "lw_model_ignore_pair": "u32 pointer text text pointer",
    "lw_model_lock_joint": "u32 pointer text f32 pointer",
    "lw_model_lock_joint_at": "u32 pointer text pointer i32 pointer",
    "lw_model_add_joint": "u32 pointer pointer pointer",
    "lw_model_add_virtual_joint": "u32 pointer u32 pointer",
    "lw_model_mount": "u32 pointer pointer pointer",
    "lw_model_set_limits": "u32 pointer text f32 f32 f32 pointer",
    "lw_model_set_conventions": "u32 pointer u32 u32 pointer",
    "lw_model_add_configuration": "u32 pointer text pointer i32 pointer",
    "lw_model_choose_joints": "u32 pointer pointer i32 pointer",
    "lw_model_serialize": "i64 pointer pointer i64 pointer",
    "lw_model_deserialize": "pointer pointer i64 pointer",
    "lw_model_save": "u32 pointer pointer pointer",
    "lw_model_fit": "pointer pointer pointer pointer",
    "lw_obstacle_fit": "pointer pointer pointer pointer",
    "lw_fit_release": "void pointer",
    "lw_fit_info": "pointer pointer",
    "lw_robot_create": "pointer pointer pointer pointer pointer",
    "lw_robot_release": "void pointer",
    "lw_robot_info": "pointer pointer",
    "lw_robot_joints": "pointer pointer",
    "lw_robot_interpolate": "u32 pointer pointer pointer i64 pointer pointer",
    "lw_robot_find_link": "i32 pointer text pointer",
    "lw_robot_buffer_create": "pointer pointer pointer pointer",
    "lw_robot_buffer_bind": "u32 pointer pointer pointer",
    "lw_robot_buffer_release": "void pointer",
    "lw_robot_buffer_output": "pointer pointer",
    "lw_robot_distance": "u32 pointer pointer pointer pointer",
    "lw_robot_cost": "u32 pointer pointer pointer pointer",
    "lw_robot_collide": "u32 pointer pointer pointer pointer",
    "lw_robot_contacts": "u32 pointer pointer pointer pointer",
    "lw_robot_edges": "u32 pointer pointer pointer pointer",
    "lw_validator_create": "pointer pointer pointer pointer pointer",
    "lw_validator_release": "void pointer",
    "lw_config_is_free": "i32 pointer pointer i32 pointer pointer",
    "lw_edge_is_free": "i32 pointer pointer i32 pointer pointer pointer",
    "lw_robot_kinematics": "u32 pointer pointer pointer",
    "lw_robot_goal_cost": "u32 pointer pointer pointer",
}


class _Library(ctypes.CDLL):
    """Gives each function its types when it is first used."""

    def __getitem__(self, name: str) -> Any:
        function = super().__getitem__(name)
        function.restype, *arguments = (TYPES[kind] for kind in SIGNATURES[name].split())
        function.argtypes = arguments
        return function


try:
    lib: Any = _Library(str(LIBRARY_PATH))
except OSError as error:
    raise ImportError(
        f"leeway cannot load its library: {error}. It needs cJSON, libyaml, expat and Qhull (apt install libcjson1 "
        "libyaml-0-2 libexpat1 libqhull-r8.0). In a checkout, set LEEWAY_LIBRARY to build/libleeway.so."
    ) from None
