#include "trees.h"

#include "../base/exchange.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail {
namespace {

Tree describe_tree(const RootSummary& roots, std::uint32_t root) {
  const RootMesh& whole = *roots.whole;
  Tree tree{whole.roots[root].number,
            whole.part(root),
            whole.material(root),
            {},
            whole.roots[root].vertices};
  for (int face = 0; face < roots.cell().n_faces(); ++face) {
    const int label = whole.boundary_label(root, face);
    const bool is_periodic = label > 0 && whole.links.count({root, face}) > 0;
    tree.face_labels[face] = is_periodic ? inner_label : label;
  }
  return tree;
}

}  // namespace

std::shared_ptr<const Trees> Trees::fetch(const RootSummary& roots, MPI_Comm comm,
                                          std::uint32_t begin, std::uint32_t end,
                                          const std::shared_ptr<const Trees>& present) {
  const bool has_all =
      present && begin >= present->begin_ && end <= present->begin_ + present->size();
  Mail<std::uint32_t> request;
  if (!has_all) request[0] = {begin, end};
  const std::vector<int> senders = ranks_of(request);

  const int n_coordinates = roots.cell().n_nodes(roots.geometry_degree) * roots.dim;
  Mail<Tree> trees;
  Mail<double> nodes;
  for (const auto& [rank, range] : deliver(comm, std::move(request))) {
    std::vector<Tree>& its_trees = trees[rank];
    std::vector<double>& its_nodes = nodes[rank];
    const std::size_t count = range[1] - range[0];
    reserve_huge(its_trees, count);
    reserve_huge(its_nodes, count * n_coordinates);
    for (std::uint32_t tree = range[0]; tree < range[1]; ++tree) {
      its_trees.push_back(describe_tree(roots, tree));
      roots.whole->append_nodes(tree, its_nodes);
    }
  }
  const auto result = std::make_shared<Trees>();
  result->n_coordinates_ = n_coordinates;
  result->begin_ = begin;
  result->trees_ = std::move(deliver(comm, std::move(trees), senders)[0]);
  result->nodes_ = std::move(deliver(comm, std::move(nodes), senders)[0]);
  return has_all ? present : result;
}

}  // namespace sumac::detail
