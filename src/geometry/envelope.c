#include "geometry/envelope.h"

LwStatus mesh_with_envelope(LwMesh *mesh, LwMesh **enveloped, LwError *error)
{
    (void)error;
    *enveloped = lw_mesh_retain(mesh);
    return LW_OK;
}
