/* Every figure, and its goal. */
#include "program/bench.h"

#define COST(workload, ...)                                                         \
    {                                                                               \
        workload, "cost", "Cost and gradient", measure_rate, MODE_COST, __VA_ARGS__ \
    }
#define DISTANCE(workload, ...)                                                                 \
    {                                                                                           \
        workload, "distance", "Distance and gradient", measure_rate, MODE_DISTANCE, __VA_ARGS__ \
    }
#define COLLIDE(workload, ...)                                                  \
    {                                                                           \
        workload, "collide", "Collide", measure_rate, MODE_COLLIDE, __VA_ARGS__ \
    }
#define MODES(workload, ...) \
    COST(workload, __VA_ARGS__), DISTANCE(workload, __VA_ARGS__), COLLIDE(workload, __VA_ARGS__)

#define COLLIDE_GAIN(workload, goal)                                                             \
    {                                                                                            \
        workload, "collide_gain", "Collide against cost", measure_collide_gain, .at_least = goal \
    }
#define SWEPT_PRICE(workload, goal)                                                            \
    {                                                                                          \
        workload, "swept", "Swept against discrete cost", measure_swept_price, .at_most = goal \
    }
#define TWO_THREADS(workload)                                                                                   \
    {                                                                                                           \
        workload, "threads", "Cost on two threads against one", measure_two_threads, MODE_COST, .at_least = 1.7 \
    }
#define SMALL_CALL(name, mode)                                                                            \
    {                                                                                                     \
        "shelves", "call." name, "One " name " call: 59 spheres, 12 obstacles", measure_small_call, mode, \
            .at_most = 1, .size = {                                                                       \
                .batch = 64,                                                                              \
                .envs = 1,                                                                                \
                .obstacles = 12                                                                           \
            }                                                                                             \
    }
#define RACE(workload, name, mode, with, ...)                                        \
    {                                                                                \
        workload, name "." with, name, measure_race, mode, .peer = with, __VA_ARGS__ \
    }

/* The goal: a job that is ten times as large may take 12 times as much, which allows for the caches. */
#define TENFOLD_TIME(workload, name, what, goal, ...)                                                                  \
    {                                                                                                                  \
        workload, "tenfold." name, "Cost query at " what, measure_time_growth, MODE_COST, .at_most = goal, __VA_ARGS__ \
    }
#define TENFOLD_MEMORY(workload, name, what, ...)                                                                 \
    {                                                                                                             \
        workload, "tenfold." name ".memory", "Memory at " what, measure_memory_growth, .at_most = 12, __VA_ARGS__ \
    }

#define CROWD .size = {.batch = 16, .envs = 1, .obstacles = 20000}
#define FEW_POINTS .size.detail = 4000
#define MANY_POINTS .size.detail = 100000
#define FULL_MAP .size.detail = 128

/* clang-format off */
const Row rows[] = {
    MODES("shelves"),
    COLLIDE_GAIN("shelves", 1.3),
    SWEPT_PRICE("shelves", 3),
    {"shelves", "load", "Load the scene from JSON", measure_load, .at_most = 50},
    SMALL_CALL("cost", MODE_COST),
    SMALL_CALL("distance", MODE_DISTANCE),
    SMALL_CALL("collide", MODE_COLLIDE),
    {"shelves", "commit.one", "Move one obstacle among 4,096 environments", measure_one_move, .at_most = 5,
     .size = {.envs = 4096, .obstacles = 20}},
    {"shelves", "commit.all", "Move 20 obstacles in each of 4,096 environments", measure_all_moves, .at_most = 3,
     .size = {.envs = 4096, .obstacles = 20}},
    MODES("scattered"),
    MODES("clutter"),
    TWO_THREADS("clutter"),

    MODES("meshes"),
    COLLIDE_GAIN("meshes", 2),
    SWEPT_PRICE("meshes", 4),
    TWO_THREADS("meshes"),
    {"meshes", "build", "Build a mesh of a million triangles", measure_mesh_build, .at_most = 1.5,
     .size.detail = 1000000},
    {"meshes", "bytes", "Memory for each of a million triangles", measure_mesh_bytes, .at_most = 150,
     .size.detail = 1000000},
    {"meshes", "shared", "1,000 environments that share a mesh, against one", measure_sharing, .at_most = 1.5,
     .size = {.envs = 1000, .detail = 100000}},
    MODES("scan", .size.batch = 32),
    {"scan", "sign", "Distance with the sign against without", measure_sign_price, MODE_DISTANCE, .at_most = 2,
     .size.batch = 32},
    {"scan", "build", "Build a scan of 400,000 triangles", measure_mesh_build, .size.detail = 400000},

    COST("voxels", .at_least = 60, .size.detail = 128),
    DISTANCE("voxels", .size.detail = 128),
    COLLIDE("voxels", .size.detail = 128),
    MODES("cloud", MANY_POINTS),
    {"cloud", "few.collide", "Collide among 4,000 points", measure_rate, MODE_COLLIDE, FEW_POINTS},
    {"cloud", "replace", "Replace a cloud of 100,000 points", measure_cloud_swap, .at_most = 5, MANY_POINTS},
    COST("terrain", .size.batch = 32),
    DISTANCE("terrain", .size.batch = 32),
    {"terrain", "build", "Build a heightfield of 1,000 x 1,000 cells", measure_terrain_build, .size.detail = 1000},

    {"map", "frame", "Fuse a depth frame, with the field", measure_fusion, .at_most = 33, FULL_MAP},
    {"map", "frame.free", "The same, with unobserved space free", measure_fusion, .at_most = 33, FULL_MAP,
     .mapping = MAPPING_FREE},
    {"map", "frame.robot", "The same, with the arm taken out", measure_fusion, .at_most = 33, FULL_MAP,
     .mapping = MAPPING_ROBOT},
    {"map", "first", "Fuse the first frame of a map", measure_first_frame, .at_most = 33, FULL_MAP},
    {"map", "scan", "Fuse the same points as a scan", measure_fusion, FULL_MAP, .mapping = MAPPING_SCANS},
    {"map", "bytes", "Memory for each cell of a map", measure_map_bytes, .at_most = 12, FULL_MAP,
     .mapping = MAPPING_ROBOT},
    {"map", "growth", "A map's memory after 10,000 frames against 8", measure_map_growth, .at_most = 1,
     .size.detail = 32, .mapping = MAPPING_ROBOT},

    COST("configs"),
    DISTANCE("configs"),
    {"configs", "collide", "Collide", measure_rate, MODE_TOUCH},
    {"configs", "call", "One configuration a call", measure_rate, MODE_TOUCH, .one_a_call = true},
    {"configs", "two.cost", "Cost of two robots 10 m apart, against one", measure_two_robots, MODE_COST, .at_most = 2.3},
    {"configs", "two.distance", "Distance, likewise", measure_two_robots, MODE_DISTANCE, .at_most = 2.3},
    {"configs", "two.collide", "Collide, likewise", measure_two_robots, MODE_TOUCH, .at_most = 2.3},
    {"edges", "two.collide", "Certified edges, likewise", measure_two_robots, MODE_TOUCH, .at_most = 2.3},
    {"configs", "contacts", "16 contacts within 5 cm and their Jacobians, against cost and gradient",
     measure_contacts_price, .at_most = 3},
    {"edges", "collide", "Certified edges", measure_rate, MODE_TOUCH},
    {"problems", "edges", "The edges that RRT-Connect asks for, one a call", measure_rate, MODE_TOUCH,
     .recorded = true, .one_a_call = true},
    {"problems", "solve", "Median time of RRT-Connect with shortcutting", measure_solves},

    COST("links"),
    DISTANCE("links"),
    {"links", "collide", "Collide", measure_rate, MODE_TOUCH},
    {"links", "call", "One configuration a call", measure_rate, MODE_TOUCH, .one_a_call = true},
    {"links", "contacts", "16 contacts within 5 cm, with Jacobians", measure_rate, MODE_CONTACTS},
    {"link_edges", "collide", "Certified edges", measure_rate, MODE_TOUCH},
    DISTANCE("furnished"),
    {"furnished", "collide", "Collide", measure_rate, MODE_TOUCH},

    {"crowd", "placed", "Queries among 20,000 spheres placed by set_poses, against built in place",
     measure_placed_crowd, MODE_COST, .at_most = 2, CROWD},
    {"crowd", "add", "Add one obstacle to 20,000, and commit", measure_crowd_add, .at_most = 50, CROWD},
    {"crowd", "move", "Move one obstacle among 20,000, and commit", measure_crowd_move, .at_most = 50, CROWD},
    {"crowd", "remove", "Remove one obstacle of 20,000, and commit", measure_crowd_remove, .at_most = 50, CROWD},

    TENFOLD_TIME("shelves", "spheres", "4.8 M spheres against 0.48 M", 12,
                 .size = {.batch = 256, .envs = 256}, .larger = {.batch = 2560, .envs = 256}),
    TENFOLD_MEMORY("shelves", "spheres", "4.8 M spheres against 0.48 M",
                   .size = {.batch = 256, .envs = 16}, .larger = {.batch = 2560, .envs = 16}),
    TENFOLD_TIME("shelves", "envs", "2,000 environments against 200", 1.2,
                 .size = {.batch = 2000, .envs = 200}, .larger = {.batch = 2000, .envs = 2000}),
    TENFOLD_MEMORY("shelves", "envs", "7,000 environments against 700",
                   .size = {.batch = 1, .envs = 700}, .larger = {.batch = 1, .envs = 7000}),
    TENFOLD_TIME("clutter", "obstacles", "10,000 obstacles against 1,000 in the same space", 12,
                 .size.obstacles = 1000, .larger.obstacles = 10000),
    TENFOLD_MEMORY("clutter", "obstacles", "10,000 obstacles against 1,000",
                   .size = {.batch = 1, .obstacles = 1000}, .larger = {.batch = 1, .obstacles = 10000}),
    /* The triangles about as near as the nearest one grow with the square root of their number. */
    TENFOLD_TIME("meshes", "triangles", "100,000 triangles a mesh against 10,000", 3.2,
                 .size.detail = 10000, .larger.detail = 100000),
    TENFOLD_MEMORY("meshes", "triangles", "100,000 triangles a mesh against 10,000",
                   .size = {.batch = 1, .detail = 10000}, .larger = {.batch = 1, .detail = 100000}),
    {"meshes", "tenfold.build", "Build at 500,000 triangles against 50,000", measure_build_growth, .at_most = 12,
     .size.detail = 50000},

    RACE("shelves", "cost", MODE_COST, "plain", .at_least = 25),
    RACE("shelves", "distance", MODE_DISTANCE, "plain", .at_least = 10),
    RACE("scattered", "cost", MODE_COST, "plain", .at_least = 9),
    RACE("clutter", "cost", MODE_COST, "plain", .at_least = 450, .stride = 3),
    RACE("shelves", "collide", MODE_COLLIDE, "fcl", .stride = 3),
    RACE("shelves", "distance", MODE_DISTANCE, "fcl", .stride = 3),
    RACE("clutter", "collide", MODE_COLLIDE, "fcl"),
    RACE("clutter", "distance", MODE_DISTANCE, "fcl", .stride = 3),
    RACE("meshes", "collide", MODE_COLLIDE, "fcl", .stride = 8),
    RACE("meshes", "cost", MODE_COST, "embree", .at_least = 6),
    RACE("meshes", "distance", MODE_DISTANCE, "embree", .at_least = 15, .stride = 3),
    RACE("cloud", "distance", MODE_DISTANCE, "nanoflann", .at_least = 3, .stride = 15, MANY_POINTS),
    RACE("cloud", "few.collide", MODE_TOUCH, "vamp-cloud", .at_least = 1, FEW_POINTS),
    RACE("cloud", "few.collide", MODE_TOUCH, "vamp-eights", .at_least = 1, FEW_POINTS),
    RACE("cloud", "collide", MODE_TOUCH, "vamp-cloud", .at_least = 1, MANY_POINTS),
    RACE("cloud", "collide", MODE_TOUCH, "vamp-eights", .at_least = 1, MANY_POINTS),
    {"map", "frame.octomap", "frame", measure_map_race, .at_least = 20, FULL_MAP, .peer = "octomap"},
    {"map", "frame.free.octomap", "frame", measure_map_race, .at_least = 20, FULL_MAP, .mapping = MAPPING_FREE,
     .peer = "octomap"},
    RACE("configs", "collide", MODE_TOUCH, "vamp", .at_least = 6, .no_cylinders = true),
    RACE("configs", "call", MODE_TOUCH, "vamp", .at_least = 1.2, .no_cylinders = true, .one_a_call = true),
    RACE("edges", "collide", MODE_TOUCH, "vamp", .at_least = 2, .no_cylinders = true),
    RACE("problems", "edges", MODE_TOUCH, "vamp", .at_least = 1, .no_cylinders = true, .recorded = true,
         .one_a_call = true),
    RACE("links", "collide", MODE_TOUCH, "pinocchio", .at_least = 20, .stride = 7),
    RACE("links", "distance", MODE_DISTANCE, "pinocchio", .at_least = 10, .stride = 35),
    RACE("links", "contacts", MODE_CONTACTS, "pinocchio", .at_least = 10, .stride = 35),
    RACE("link_edges", "collide", MODE_TOUCH, "pinocchio", .at_least = 10, .stride = 35),
    RACE("furnished", "collide", MODE_TOUCH, "pinocchio"),
    RACE("furnished", "distance", MODE_DISTANCE, "pinocchio", .stride = 8),
    {"problems", "solve.vamp", "solve", measure_solves, .peer = "vamp", .no_cylinders = true},
};
/* clang-format on */

const int row_count = COUNT_OF(rows);
