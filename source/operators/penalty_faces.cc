#include "sumac/operators/detail/penalty_faces.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../space/boundary_dofs.h"

namespace sumac::detail {

double unit_penalty(int degree, double factor) {
  if (!(factor > 0 && std::isfinite(factor)))
    throw InputError(fmt::format(
        "The penalty_factor of interior_penalty_laplace is {}, but must be positive and finite.",
        factor));
  return factor * degree * (degree + 1);
}

Walls::Walls(const SpaceArrays& space, const Dirichlet& dirichlet) {
  const MeshArrays& mesh = *space.mesh;
  const std::size_t n = space.n_components;
  DirichletPlaces places = dirichlet_places(mesh, space.n_components, dirichlet);
  for (std::size_t i = 0; i < places.node_groups.size(); ++i) {
    if (places.node_groups[i] == 0) continue;
    const NodeGroup& group = mesh.node_groups[i / n];
    throw InputError(fmt::format(
        "The walls of interior_penalty_laplace name \"{}\", which is a group of points, curves or "
        "inner faces. A weak condition is an integral over boundary faces, so name a group of "
        "those.",
        group.name.empty() ? std::to_string(group.tag) : group.name));
  }

  is_held = std::move(places.faces);
  for (LocalIndex face = 0; face < mesh.boundary_faces.size(); ++face)
    if (std::count(&is_held[face * n], &is_held[face * n] + n, 1) > 0) positions.push_back(face);
}

template <class Number>
DomainPointer<Number> make_penalty_domain(const Domain<Number>& cells,
                                          const std::vector<LocalIndex>& positions) {
  Domain<Number> bare = cells;
  bare.options.update_flags = update_nothing;
  auto faces = make_interior_domain(bare, positions);
  cells.halo = bare.halo;
  return faces;
}

template <class Number>
DeviceArray<FacePair> pairs_of_color(const Domain<Number>& faces, const Color<Number>& color) {
  std::vector<FacePair> pairs(color.n_batches * Simd<Number>::width);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::size_t face = color.first_cell + std::min<std::size_t>(i, color.n_cells - 1);
    if (faces.kind == EntityKind::interior_face) {
      pairs[i] = faces.pairs->pairs[faces.face_positions[face]];
    } else {
      pairs[i].inner = faces.side(face).cell;
      pairs[i].inner_frame.bits = faces.side(face).face;
    }
  }
  return upload("face_pairs", pairs);
}

template <class Number>
PenaltyFaces<Number>::PenaltyFaces(DomainPointer<Number> faces, StockCoefficient<Number> k,
                                   double penalty)
    : Term<Number>(faces), faces_(std::move(faces)), k_(std::move(k)), penalty_(penalty) {
  if (k_.data())
    stored_ = allocate_packs<Number>("penalty_weights", faces_->n_batches(), faces_->n_points(), 2);
  read_coefficient();
}

template <class Number>
PenaltyFaces<Number>::PenaltyFaces(const Domain<Number>& cells, StockCoefficient<Number> k,
                                   double penalty, const std::vector<LocalIndex>& positions)
    : PenaltyFaces(make_penalty_domain(cells, positions), std::move(k), penalty) {}

template <class Number>
PenaltyFaces<Number>::PenaltyFaces(const Domain<Number>& cells, StockCoefficient<Number> k,
                                   double penalty, const Walls& walls)
    : PenaltyFaces(make_face_domain(cells, walls.positions, /*reaches_into_cells=*/true),
                   std::move(k), penalty) {
  constexpr std::size_t width = Simd<Number>::width;
  const std::size_t n = cells.space->n_components;
  std::vector<Simd<Number>> is_held(faces_->n_batches() * n);
  for (const auto& color : faces_->colors)
    for (std::size_t i = 0; i < color.n_cells; ++i) {
      const std::size_t position = faces_->face_positions[color.first_cell + i];
      for (std::size_t c = 0; c < n; ++c)
        is_held[(color.first_batch + i / width) * n + c].set(i % width,
                                                             walls.is_held[position * n + c]);
    }
  is_held_ = upload("wall_components", is_held);
}

template <class Number>
void PenaltyFaces<Number>::update() {
  k_.update();
  read_coefficient();
}

template <class Number>
void PenaltyFaces<Number>::follow_variables() {
  if (k_.has_changed()) update();
}

template <class Number>
void PenaltyFaces<Number>::read_coefficient() {
  if (const auto* k = k_.data()) compute_penalty_weights(*k, penalty_, *faces_, stored_);
}

template <class Number>
PenaltyWeights<Number> PenaltyFaces<Number>::weights(const Color<Number>& color) const {
  const SpaceArrays& space = *faces_->space;
  const Number k = k_.updated_part().constant;
  const std::size_t batch = color.first_batch;
  return {k, static_cast<Number>(k * penalty_),
          k_.data() ? stored_.data() + pack_offset(faces_->n_points(), 2, batch, 0, 0) : nullptr,
          is_held_.size() > 0 ? is_held_.data() + batch * space.n_components : nullptr};
}

template <class Number>
bool PenaltyFaces<Number>::add_own_diagonal(Vector<Number>& diagonal) const {
  // The columns of hanging and periodic nodes are no unit vectors.
  if (!faces_->space->constraints.nodes.empty()) return false;
  for (const auto& color : faces_->colors)
    add_penalty_diagonal(*faces_, color, weights(color), diagonal);
  return true;
}

template DomainPointer<double> make_penalty_domain(const Domain<double>&,
                                                   const std::vector<LocalIndex>&);
template DeviceArray<FacePair> pairs_of_color(const Domain<double>&, const Color<double>&);
template DomainPointer<float> make_penalty_domain(const Domain<float>&,
                                                  const std::vector<LocalIndex>&);
template DeviceArray<FacePair> pairs_of_color(const Domain<float>&, const Color<float>&);
template class PenaltyFaces<double>;
template class PenaltyFaces<float>;

}  // namespace sumac::detail
