#include "face_halo.h"

#include "../linalg/ghost_exchange.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// The line of DoFs that leads from a node of a side into its cell, and its place in a message.
template <class Number>
struct HaloLine {
  /// `item` counts through [side][node][component].
  SUMAC_FUNCTION HaloLine(const typename FaceHalo<Number>::Layout& layout, std::size_t item) {
    const int P = layout.n_nodes_1d;
    const int n = layout.n_components;
    layer_size = power(P, layout.dim - 1) * n;
    side = item / layer_size;
    const int entry = item % layer_size;
    in_message = side * layout.n_layers * layer_size + entry;

    const BoundaryFace face = layout.sides[side];
    const NodeSteps steps = FaceFrame{static_cast<std::uint8_t>(face.face)}.steps(layout.dim, P);
    const int node = steps.first + entry / n % P * steps.along[0] + entry / n / P * steps.along[1];
    in_vector = (std::ptrdiff_t{face.cell} * power(P, layout.dim) + node) * n + entry % n;
    inward = steps.inward * n;
  }

  std::size_t side;
  std::size_t layer_size;
  std::size_t in_message;
  std::ptrdiff_t in_vector;
  std::ptrdiff_t inward;
};

enum class HaloStep { fold, fill_stand_ins, read_stand_ins, unfold };

/// Does one `HaloStep` on each line of the shared sides, or of the ghost sides.
template <class Number>
struct HaloKernel {
  typename FaceHalo<Number>::Layout layout;
  HaloStep step;
  Number* vector;
  Number* messages;
  /// Only shared sides with this face number are unfolded, so that no two add to one cell.
  int face = 0;

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    const HaloLine<Number> line(layout, item);
    if (step == HaloStep::unfold && layout.sides[line.side].face != face) return;
    for (int k = 0; k < layout.n_nodes_1d; ++k) {
      const bool travels = k < layout.n_layers;
      Number& dof = vector[line.in_vector + k * line.inward];
      Number& sent =
          messages[line.in_message + (travels ? k : layout.n_layers - 1) * line.layer_size];
      switch (step) {
        case HaloStep::fold:
          sent = travels ? dof : sent + layout.weights[k] * dof;
          break;
        case HaloStep::fill_stand_ins:
          dof = travels ? sent : 0;
          break;
        case HaloStep::read_stand_ins:
          if (travels) sent = dof;
          break;
        case HaloStep::unfold:
          dof += layout.weights[k] * sent;
      }
    }
  }

  void run(std::size_t first_side, std::size_t n_sides) const {
    const std::size_t n = power(layout.n_nodes_1d, layout.dim - 1) * layout.n_components;
    if (n_sides > 0)
      Kokkos::parallel_for("face halo", range(first_side * n, (first_side + n_sides) * n), *this);
  }
};

std::shared_ptr<const IndexMap> message_map(const SpaceArrays& space, int n_layers) {
  const GlobalIndex size = n_layers * space.element().nodes_per_face() * space.n_components;
  std::vector<GlobalIndex> ghosts;
  ghosts.reserve(space.faces->ghost_sides.size() * size);
  for (const auto& side : space.faces->ghost_sides)
    for (GlobalIndex i = 0; i < size; ++i) ghosts.push_back(side.shared_side * size + i);
  return std::make_shared<const IndexMap>(
      space.index_map->communicator(), space.faces->shared_sides.size() * size, std::move(ghosts));
}

}  // namespace

template <class Number>
FaceHalo<Number>::FaceHalo(const SpaceArrays& space, bool takes_whole_cells)
    : layout_{space.mesh->dim,
              space.degree + 1,
              space.n_components,
              takes_whole_cells ? space.degree + 1 : 2,
              {},
              nullptr},
      n_shared_(space.faces->shared_sides.size()),
      n_ghosts_(space.faces->ghost_sides.size()),
      messages_(message_map(space, layout_.n_layers)) {
  const auto slopes = lagrange_derivatives(gauss_lobatto_rule(space.degree + 1).points, {0});
  for (int k = 0; k <= space.degree; ++k)
    layout_.weights[k] = k < layout_.n_layers ? 1 : slopes[k] / slopes[1];

  std::vector<BoundaryFace> sides = space.faces->shared_sides;
  LocalIndex stand_in = space.mesh->n_cells;
  for (const auto& side : space.faces->ghost_sides) sides.push_back({stand_in++, side.face});
  sides_ = upload("halo sides", sides);
  layout_.sides = sides_.data();
}

template <class Number>
void FaceHalo<Number>::start_import(const Vector<Number>& vector) {
  HaloKernel<Number>{layout_, HaloStep::fold, vector.storage().data(), messages_.storage().data()}
      .run(0, n_shared_);
  messages_.update_ghost_values_start();
}

template <class Number>
void FaceHalo<Number>::finish_import(const Vector<Number>& vector) {
  messages_.update_ghost_values_finish();
  HaloKernel<Number>{layout_, HaloStep::fill_stand_ins, vector.storage().data(),
                     messages_.storage().data()}
      .run(n_shared_, n_ghosts_);
}

template <class Number>
void FaceHalo<Number>::start_export(const Vector<Number>& vector) {
  messages_.fill(0);
  HaloKernel<Number>{layout_, HaloStep::read_stand_ins, vector.storage().data(),
                     messages_.storage().data()}
      .run(n_shared_, n_ghosts_);
  messages_.compress_start();
}

template <class Number>
void FaceHalo<Number>::finish_export(Vector<Number>& vector) {
  messages_.compress_finish();
  for (int face = 0; face < 2 * layout_.dim; ++face)
    HaloKernel<Number>{layout_, HaloStep::unfold, vector.storage().data(),
                       messages_.storage().data(), face}
        .run(0, n_shared_);
}

template <class Number>
std::size_t FaceHalo<Number>::bytes() const {
  return bytes_of(sides_, messages_.storage()) +
         GhostExchange<Number>::bytes(*messages_.index_map());
}

template <class Number>
void collect_stand_ins(const Term<Number>* const* terms, std::size_t n_terms,
                       Vector<Number>& diagonal) {
  const FaceHalos<Number> halos(terms, n_terms);
  diagonal.edit_blocks([&](int field, Vector<Number>& block) {
    if (!halos.has(field)) return;
    FaceHalo<Number> halo(terms[0]->system().space->field(field), /*takes_whole_cells=*/true);
    halo.start_export(block);
    halo.finish_export(block);
    ExecutionSpace().fence();  // The halo must outlive its kernels.
  });
}

template class FaceHalo<double>;
template class FaceHalo<float>;
template void collect_stand_ins(const Term<double>* const*, std::size_t, Vector<double>&);
template void collect_stand_ins(const Term<float>* const*, std::size_t, Vector<float>&);

}  // namespace sumac::detail
