/* Stands in for nigh, the k-d tree of VAMP's planner, which no package registry has. nigh searches a tree of up to 128
 * nodes one node at a time, and splits a larger tree. This searches every node of any tree, a vector of nodes at a
 * time, as examples/plan.c does. */
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace unc::robotics::nigh
{
namespace metric
{
template <int power>
struct LP;
template <typename Key, typename Metric>
struct Space;
} // namespace metric

struct NoThreadSafety;
template <std::size_t batch>
struct KDTreeBatch;

template <typename Node, typename Space, typename KeyOf, typename Threads, typename Strategy>
class Nigh
{
  public:
    std::size_t size() const
    {
        return nodes_.size();
    }

    void insert(const Node &node)
    {
        if (nodes_.size() % block_nodes == 0)
            blocks_.emplace_back();
        for (int axis = 0; axis < Space::kDimensions; axis++)
            blocks_.back().rows[axis][nodes_.size() % block_nodes] = Space::coeff(KeyOf()(node), axis);
        nodes_.push_back(node);
    }

    std::optional<std::pair<Node, float>> nearest(const typename Space::Type &target) const
    {
        float least = INFINITY;
        std::size_t found = 0;
        for (std::size_t first = 0; first < nodes_.size(); first += block_nodes) {
            Row gaps = {};
            for (int axis = 0; axis < Space::kDimensions; axis++) {
                Row along = blocks_[first / block_nodes].rows[axis] - Space::coeff(target, axis);
                gaps += along * along;
            }
            for (std::size_t i = 0; i < std::min(block_nodes, nodes_.size() - first); i++) {
                if (gaps[i] < least) {
                    least = gaps[i];
                    found = first + i;
                }
            }
        }
        return nodes_.empty() ? std::nullopt : std::optional(std::pair(nodes_[found], std::sqrt(least)));
    }

  private:
    static constexpr std::size_t block_nodes = 8;
    typedef float Row __attribute__((vector_size(block_nodes * sizeof(float))));
    struct Block {
        Row rows[Space::kDimensions];
    };
    std::vector<Node> nodes_;
    std::vector<Block> blocks_;
};
} // namespace unc::robotics::nigh
