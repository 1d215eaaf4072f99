#include "export.h"

#include "../base/shared_file.h"
#include "sumac/base/detail/cell_rule.h"
#include "sumac/base/detail/simplex.h"
#include "tetrahedra.h"

namespace sumac::bench {
namespace {

ShapeTable shape_table(int degree, const std::vector<sumac::Point<3>>& points) {
  const auto shapes = detail::simplex_shapes(3, degree, points);
  ShapeTable table{shapes[0], {}};
  for (int d = 1; d <= 3; ++d)
    table.gradients.insert(table.gradients.end(), shapes[d].begin(), shapes[d].end());
  return table;
}

}  // namespace

void export_tetrahedra(const detail::SpaceArrays& space, std::vector<double> u,
                       const std::string& path) {
  const auto rule = detail::CellRule::for_degree(space.mesh->family, space.degree).in_dimension(3);
  Tetrahedra problem;
  for (int d = 0; d < 3; ++d)
    for (const auto& point : rule.points) problem.points.push_back(point[d]);
  problem.weights = rule.weights;
  problem.element = shape_table(space.degree, rule.points);
  problem.mapping = shape_table(space.mesh->mapping_degree, rule.points);
  problem.coordinates = space.mesh->geometry_nodes;
  const std::vector<LocalIndex> nodes = space.cell_nodes.expanded();
  problem.cell_dofs.assign(nodes.begin(), nodes.end());
  problem.u = std::move(u);

  detail::SharedFile file(path, space.index_map->communicator());
  problem.write([&](std::string_view bytes) { file.append_once(bytes); });
  file.commit();
}

}  // namespace sumac::bench
