#pragma once

#include "sumac/matrix_free/detail/kernel_term.h"

namespace sumac::detail {

/// What `MatrixFree` and `Boundary` share. `Batch` is a `Cell` or a `Face`.
template <class Batch>
class Loops {
 public:
  using Number = typename Batch::Element::Number;

  /// `n_entries` zeros for each quadrature point.
  PointData<Number> create_point_data(int n_entries = 1) const { return {domain_, n_entries}; }

  /// Evaluates `function(point)` or `function(point, material)` on the host at each quadrature
  /// point, and uploads the results. It returns a number, or a `Tensor` of numbers.
  template <class Function>
  PointData<Number> tabulate(const Function& function) const {
    return detail::tabulate<Batch::dim>(domain_, function);
  }

  /// Calls `kernel(cell_or_face, handles...)`, with a handle for each `Vector` or `PointData` in
  /// `arguments`. It is for kernels that write point data.
  template <class Kernel, class... Arguments>
  void for_each(const Kernel& kernel, const Arguments&... arguments) const {
    [[maybe_unused]] const Vector<Number>* no_dst = nullptr;
    (prepare_argument(*domain_, keep(arguments), no_dst), ...);
    for (const auto& color : domain_->colors)
      launch_kernel<Batch>(color, {0, color.n_batches}, kernel,
                           handle_of<Batch>(*domain_, color, keep(arguments))...);
  }

  /// \cond INTERNAL
  const DomainPointer<Number>& domain() const { return domain_; }
  /// \endcond

 protected:
  explicit Loops(DomainPointer<Number> domain) : domain_(std::move(domain)) {}

  template <class Kernel, class... Arguments>
  void loop(LoopMode mode, const Kernel& kernel, const Vector<Number>& src, Vector<Number>& dst,
            const Arguments&... arguments) const {
    const KernelTerm<Batch, Kernel, decltype(keep(arguments))...> term(domain_, kernel,
                                                                       keep(arguments)...);
    const Term<Number>* terms[] = {&term};
    run_terms(terms, 1, dst, src, mode);
  }

 private:
  DomainPointer<Number> domain_;
};

}  // namespace sumac::detail
