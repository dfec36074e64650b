/* Spheres that cover a robot or a part. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_FIT_H
#define LEEWAY_FIT_H

#include <leeway/world.h>

LW_BEGIN_C

/* The spheres hold every point of every triangle, and the inside of every primitive and closed mesh. Their
 * bulge is the greatest distance from their outer surface to the geometry. See docs/fitting.md. */

typedef struct LwFit LwFit; /* The result of fitting. */

/* What a number of spheres is spent on. */
typedef enum LwFitAim {
    LW_FIT_LEAST_BULGE, /* the least worst bulge */
    /* The fewest false collisions between a model's own links. It needs `sphere_count`. `bulge` is then the most that
     * the worst bulge may grow to; by default a fifth over the least. */
    LW_FIT_LEAST_LOSS
} LwFitAim;

/* The bits of LwFitDef.flags. */
typedef enum LwFitFlag {
    LW_FIT_SELF_SHAPES = 1 /* the model keeps its real shapes for checks against itself; see lw_model_set_self_shapes */
} LwFitFlag;

/* How many spheres to fit. Give `sphere_count`, `bulge` or both. With both, fitting stops at the first that it
 * reaches. */
typedef struct LwFitDef {
    size_t size;
    int32_t sphere_count; /* at most this many in all, shared out as `aim` says */
    float bulge;          /* as few spheres as keep within this */

    /* Models only. */
    const char *const *left_out; /* [left_out_count]: links that lose their geometry and are never checked */
    const char *const *links;    /* [link_count]: links with a bulge of their own, which are served first */
    const float *link_bulges;    /* [link_count] */
    int32_t left_out_count;
    int32_t link_count;

    int64_t threads; /* default every core; the spheres do not depend on it */
    LwWarn *warn;
    void *warn_context;
    LwProgress *progress; /* its fraction is an estimate; a cancelled fit leaves the model as it was */
    void *progress_context;

    /* Models only. */
    uint32_t aim;   /* an LwFitAim */
    uint32_t flags; /* LwFitFlag bits */
} LwFitDef;

/* Owned by the fit. Its links are those that have spheres, in the model's order; an obstacle is one link.
 * Later releases may append fields. */
typedef struct LwFitInfo {
    size_t size;
    const float *spheres;              /* [sphere_count, 4], link after link, each in its link's frame */
    const char *const *link_names;     /* [link_count] */
    const int32_t *link_sphere_counts; /* [link_count] */
    const float *link_bulges;          /* [link_count] */
    int32_t sphere_count, link_count;
    double bulge; /* the worst of the links' */

    /* Models only, from sampled configurations. A pair is two indices into link_names. */
    double free_share;              /* of the samples, those in which the real shapes do not collide with each other */
    double loss;                    /* of those free samples, the share in which the spheres do */
    const int32_t *tight_pairs;     /* [tight_pair_count, 2]: the pairs that lose any, the worst first */
    const float *tight_pair_losses; /* [tight_pair_count] */
    const int32_t *disabled_pairs;  /* [disabled_pair_count, 2]: their real shapes overlap in every sample */
    int32_t tight_pair_count, disabled_pair_count;
} LwFitInfo;

/* Replaces the model's collision geometry with spheres. A pair of links whose real shapes overlap in every sample is
 * disabled, with a warning, unless an SRDF enables it by name. */
LW_API LwFit *lw_model_fit(LwModel *model, const LwFitDef *def, LwError *error);
/* Covers any obstacle but a plane or a voxel field, with its padding. The spheres are in the frame that its pose is
 * given in, so only if that is a link's are they ready for LwAttachments. To hold a world's obstacle, see
 * lw_world_attach. */
LW_API LwFit *lw_obstacle_fit(const LwObstacleDef *obstacle, const LwFitDef *def, LwError *error);
/* Frees a fit, and with it the arrays of its LwFitInfo. */
LW_API void lw_fit_release(LwFit *fit);
/* The spheres of a fit, and their bulges. */
LW_API const LwFitInfo *lw_fit_info(const LwFit *fit);

/* The files that lw_model_save writes. Give either path or both. Their folders must exist. */
typedef struct LwModelSaveDef {
    size_t size;
    const char *urdf; /* gets the URDF that was read, with the model's shapes as its collision geometry */
    /* Gets the SRDF that was read, if any, and disables the pairs that the model does not check. A pair whose
     * spheres always overlap stays checked, with a warning. */
    const char *srdf;
    LwWarn *warn;
    void *warn_context;
} LwModelSaveDef;

/* Writes a model as a URDF and an SRDF, with its meshes as STL files beside the URDF. Locked joints and the choice of
 * joints are not saved. */
LW_API LwStatus lw_model_save(const LwModel *model, const LwModelSaveDef *def, LwError *error);

LW_END_C

#endif
