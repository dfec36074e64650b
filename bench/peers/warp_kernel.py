"""The kernel of the Warp peer. Warp compiles it from its annotations, which are Warp's types and not Python's."""

# mypy: ignore-errors
import warp as wp


@wp.kernel(enable_backward=False)
def surface_distance(
    meshes: wp.array(dtype=wp.uint64),
    env_idx: wp.array(dtype=wp.int32),
    spheres: wp.array(dtype=wp.vec4),
    margin: float,
    distances: wp.array(dtype=float),
) -> None:
    i = wp.tid()
    sphere = spheres[i]
    centre = wp.vec3(sphere[0], sphere[1], sphere[2])
    mesh = meshes[env_idx[i]]
    found = wp.mesh_query_point_no_sign(mesh, centre, sphere[3] + margin)
    distances[i] = margin
    if found.result:
        distances[i] = wp.length(centre - wp.mesh_eval_position(mesh, found.face, found.u, found.v)) - sphere[3]
