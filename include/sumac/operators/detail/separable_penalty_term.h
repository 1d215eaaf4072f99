#pragma once

#include "sumac/operators/detail/helmholtz_term.h"
#include "sumac/operators/detail/penalty_face_term.h"
#include "sumac/operators/detail/separable_penalty_kernel.h"

namespace sumac::detail {

/// The cell term of the interior penalty method with a uniform k, and the terms of all regular
/// faces and walls. See cartesian_neighbors.h.
template <class Element>
class SeparablePenaltyTerm final : public Term<typename Element::Number> {
  using Number = typename Element::Number;
  using CellTerm = HelmholtzTerm<Element, double, Absent>;
  using Kernel = SeparablePenaltyKernel<Element>;

 public:
  SeparablePenaltyTerm(const DomainPointer<Number>& cells, const StockCoefficient<Number>& k,
                       std::vector<LocalIndex> regular_faces, Walls regular_walls)
      : Term<Number>(cells),
        cells_(cells),
        k_(k),
        faces_(std::move(regular_faces)),
        walls_(std::move(regular_walls)),
        cell_term_(cells, k, Absent()),
        neighbors_(find_neighbors(*cells, faces_, walls_)),
        kernel_(PenaltyLineTables(Element::degree, cells->rule.line)) {}

  void update() override {
    k_.update();
    cell_term_.update();
  }

  void follow_variables() override {
    if (k_.has_moved()) update();
  }

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = cells_->colors[index];
    if (color.cell_class != CellClass::cartesian) return cell_term_.run(index, batches, src, dst);
    using Call = KernelCall<Kernel, std::index_sequence<0, 1>, Source<Number>, Target<Number>>;
    const bool is_fresh = dst.fresh.dofs_per_cell > 0;
    launch<typename Kernel::Batch, Kernel::n_tiles>(
        "interior_penalty", color, batches,
        Call{{src}, {{dst.values, dst.map}}, kernel_.with(neighbors_[index], k(), is_fresh)});
  }

  bool add_own_diagonal(Vector<Number>& diagonal) const override {
    add_diagonal<Number>(cell_term_, diagonal);
    for (std::size_t index = 0; index < neighbors_.size(); ++index)
      if (cells_->colors[index].cell_class == CellClass::cartesian)
        add_regular_face_diagonal(*cells_, cells_->colors[index], neighbors_[index], k(), diagonal);
    return true;
  }

  std::vector<std::unique_ptr<Term<Number>>> local_parts() const override {
    const StockCoefficient<Number> updated(double{k()});
    std::vector<std::unique_ptr<Term<Number>>> parts;
    parts.push_back(std::make_unique<CellTerm>(cells_, updated, Absent()));
    parts.push_back(std::make_unique<PenaltyFaceTerm<Element>>(*cells_, updated, faces_));
    parts.push_back(std::make_unique<PenaltyWallTerm<Element>>(*cells_, updated, walls_));
    return parts;
  }

  std::size_t bytes() const override {
    std::size_t sum = cell_term_.bytes();
    for (const auto& color : neighbors_) sum += bytes_of(color.first_nodes, color.weights);
    return sum;
  }

 private:
  Number k() const { return k_.updated_part().constant; }

  DomainPointer<Number> cells_;
  StockCoefficient<Number> k_;
  std::vector<LocalIndex> faces_;
  Walls walls_;
  CellTerm cell_term_;
  std::vector<CartesianNeighbors<Number>> neighbors_;
  Kernel kernel_;
};

}  // namespace sumac::detail
