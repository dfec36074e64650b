// Writes the OctoMap files beside this one with OctoMap itself (Debian's liboctomap-dev 1.9.7), and lists their
// occupied leaves as OctoMap sees them:  c++ write_trees.cpp -loctomap -loctomath && ./a.out An argument gives the
// number of scattered cells, for a larger tree.
#include <octomap/ColorOcTree.h>
#include <octomap/octomap.h>

#include <fstream>
#include <random>
#include <sstream>

static const double resolution = 0.05;

template <typename Tree>
static void fill(Tree &tree, int scattered)
{
    auto set = [&](int i, int j, int k, bool occupied) {
        tree.updateNode((i + 0.5) * resolution, (j + 0.5) * resolution, (k + 0.5) * resolution, occupied);
    };
    for (int cell = 0; cell < 64; cell++) {
        int i = cell / 16, j = cell / 4 % 4, k = cell % 4;
        set(4 + i, -4 + j, k, true);                            // a block, which becomes one leaf
        set(-7 + i, 1 + j, -2 + k, !(i % 3 && j % 3 && k % 3)); // a closed box with free cells in it
    }
    std::mt19937 random(1);
    int side = static_cast<int>(std::cbrt(2 * scattered));
    for (int count = 0; count < scattered; count++) { // cells that meet at faces, edges and corners
        int i = random() % side, j = random() % side, k = random() % side;
        set(i - 1, j - 2, k - 1, random() % 4 != 0);
    }
    tree.prune();
}

// A planning scene as `ros2 topic echo` writes it, with the tree a quarter turn about z and 1 m up.
static void write_scene(const char *path, bool binary, const std::string &data)
{
    std::ofstream file(path);
    file << "world:\n  collision_objects: []\n  octomap:\n    header: {frame_id: world}\n    origin:\n"
            "      position: {x: 0.0, y: 0.0, z: 1.0}\n      orientation: {x: 0.0, y: 0.0, z: 0.70710678, w: "
            "0.70710678}\n"
            "    octomap:\n      header: {frame_id: ''}\n      binary: "
         << (binary ? "true" : "false") << "\n      id: OcTree\n      resolution: " << resolution << "\n      data: [";
    for (size_t i = 0; i < data.size(); i++)
        file << (i == 0 ? "" : i % 24 ? ", " : ",\n        ") << static_cast<int>(static_cast<int8_t>(data[i]));
    file << "]\n";
}

int main(int count, char **arguments)
{
    int scattered = count > 1 ? std::stoi(arguments[1]) : 70;
    octomap::OcTree tree(resolution);
    octomap::ColorOcTree coloured(resolution);
    fill(tree, scattered);
    fill(coloured, scattered);
    std::ofstream leaves("leaves.txt");
    for (auto leaf = tree.begin_leafs(); leaf != tree.end_leafs(); ++leaf)
        if (tree.isNodeOccupied(*leaf))
            leaves << leaf.getX() << ' ' << leaf.getY() << ' ' << leaf.getZ() << ' ' << leaf.getSize() << '\n';
    std::stringstream full, binary;
    tree.writeData(full);
    tree.writeBinaryData(binary);
    write_scene("full.yaml", false, full.str());
    write_scene("binary.yaml", true, binary.str());
    tree.write("tree.ot");
    coloured.write("coloured.ot");
    tree.writeBinary("tree.bt");
    octomap::OcTree(resolution).writeBinary("empty.bt");
}
