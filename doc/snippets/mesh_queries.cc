// The manual quotes these lines on what a mesh tells of itself.

#include <sumac/mesh/any_mesh.h>

#include <iostream>

namespace snippets {

void describe_mesh_file(const std::string& path) {
  std::visit(
      [](const auto& mesh) {
        const sumac::MeshMeasures measures = mesh.measures();
        const std::vector<sumac::MeshGroup> groups = mesh.boundary_groups();
        for (std::size_t i = 0; i < groups.size(); ++i)
          std::cout << groups[i].name << ": " << measures.boundaries[i] << '\n';
        std::cout << mesh.bounding_box().diameter() / mesh.edge_lengths().shortest << '\n';
      },
      sumac::read_mesh(path));
}

}  // namespace snippets
