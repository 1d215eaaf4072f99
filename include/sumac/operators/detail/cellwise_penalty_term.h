#pragma once

#include "sumac/operators/detail/cellwise_penalty_kernel.h"
#include "sumac/operators/detail/helmholtz_term.h"
#include "sumac/operators/detail/penalty_face_term.h"
#include "sumac/operators/detail/separable_penalty_kernel.h"

namespace sumac::detail {

/// The cell term of the interior penalty method with a uniform k, and the terms of all regular
/// faces and walls. See regular_faces.h.
template <class Element>
class CellwisePenaltyTerm final : public Term<typename Element::Number> {
  using Number = typename Element::Number;
  using CellTerm = HelmholtzTerm<Element, double, Absent>;

 public:
  CellwisePenaltyTerm(const DomainPointer<Number>& cells, const StockCoefficient<Number>& k,
                      double penalty, std::vector<LocalIndex> regular_faces, Walls regular_walls)
      : Term<Number>(cells),
        cells_(cells),
        k_(k),
        updated_k_(k.updated_part().constant),
        penalty_(penalty),
        positions_(std::move(regular_faces)),
        walls_(std::move(regular_walls)),
        cell_term_(cells, k, Absent()),
        faces_(cells, positions_, walls_),
        separable_(PenaltyLineTables(Element::degree, cells->rule.line)),
        general_(cells->rule.line) {}

  void update() override {
    k_.update();
    updated_k_ = k();
    cell_term_.update();
  }

  void follow_variables() override {
    if (k_.has_changed()) update();
  }

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = cells_->colors[index];
    const PenaltyLaunch<Number> inputs{faces_.of(index), k(), penalty_,
                                       dst.fresh.dofs_per_cell > 0};
    if (color.cell_class == CellClass::cartesian)
      return run_kernel(separable_, color, batches, src.values, dst.values, inputs);
    const Simd<Number>* metric = nullptr;
    if (const auto tangent = cell_term_.tangent(index))
      metric = tangent->stored.parts[StoredTangent<Number>::matrix].values;
    run_kernel(general_, color, batches, src.values, dst.values, inputs, metric);
  }

  bool add_own_diagonal(Vector<Number>& diagonal) const override {
    add_diagonal<Number>(cell_term_, diagonal);
    for (std::size_t index = 0; index < cells_->colors.size(); ++index)
      add_regular_diagonal(*cells_, cells_->colors[index], faces_.of(index), k(), penalty_,
                           diagonal);
    return true;
  }

  std::vector<std::unique_ptr<Term<Number>>> local_parts() const override {
    const StockCoefficient<Number> updated(Parameter(std::cref(updated_k_)));
    std::vector<std::unique_ptr<Term<Number>>> parts;
    parts.push_back(std::make_unique<CellTerm>(cells_, updated, Absent()));
    parts.push_back(
        std::make_unique<PenaltyFaceTerm<Element>>(*cells_, updated, penalty_, positions_));
    parts.push_back(std::make_unique<PenaltyWallTerm<Element>>(*cells_, updated, penalty_, walls_));
    return parts;
  }

  std::size_t bytes() const override { return cell_term_.bytes() + faces_.bytes(); }

 private:
  Number k() const { return k_.updated_part().constant; }

  template <class Kernel, class... Arguments>
  static void run_kernel(const Kernel& kernel, const Color<Number>& color, BatchRange batches,
                         Arguments... arguments) {
    using Call = KernelCall<Kernel, std::index_sequence_for<Arguments...>, Arguments...>;
    launch<typename Kernel::Batch, Kernel::n_tiles>("interior_penalty", color, batches,
                                                    Call{{arguments}..., kernel});
  }

  DomainPointer<Number> cells_;
  StockCoefficient<Number> k_;
  /// The value of k as of the last update, which the local parts refer to.
  double updated_k_;
  Number penalty_;
  std::vector<LocalIndex> positions_;
  Walls walls_;
  /// This term never runs in a `vmult`. It stores the metric of curved cells, and gives the cells'
  /// part of the diagonal.
  CellTerm cell_term_;
  RegularFaces<Number> faces_;
  SeparablePenaltyKernel<Element> separable_;
  CellwisePenaltyKernel<Element> general_;
};

}  // namespace sumac::detail
