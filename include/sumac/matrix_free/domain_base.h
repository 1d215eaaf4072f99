#pragma once

#include "sumac/matrix_free/any_element.h"
#include "sumac/matrix_free/detail/kernel_term.h"

namespace sumac {

/// What `MatrixFree`, `Boundary` and `InteriorFaces` share. Only its members are for users.
template <class Batch>
class DomainBase {
 public:
  using Number = typename Batch::Element::Number;

  /// `n_entries` zeros for each quadrature point.
  PointData<Number> create_point_data(int n_entries = 1) const { return {domain_, n_entries}; }

  /// Evaluates `function(point)` or `function(point, material)` on the host at each quadrature
  /// point, and uploads the results. It returns a number, or a `Tensor` of numbers. See also
  /// `on_device`.
  template <class Function>
  PointData<Number> tabulate(const Function& function) const {
    using detail::tabulate;  // Unqualified, so that the call finds the overload for `on_device`.
    return tabulate<Batch::dim>(domain_, function);
  }

  /// Calls `kernel(cell_or_face, handles...)`, with a handle for each `Vector`, `PointData` or
  /// `coefficient(space, vector)` in `arguments`. It is for kernels that write point data.
  template <class Kernel, class... Arguments>
  void for_each(const Kernel& kernel, const Arguments&... arguments) const {
    using detail::capture_in_loop;
    for_each_with(kernel, capture_in_loop(domain_, arguments)...);
  }

  /// \cond INTERNAL
  const detail::DomainPointer<Number>& domain() const { return domain_; }

 protected:
  explicit DomainBase(detail::DomainPointer<Number> domain) : domain_(std::move(domain)) {}

  template <class Kernel, class... Arguments>
  void loop(detail::LoopMode mode, const Kernel& kernel, const Vector<Number>& src,
            Vector<Number>& dst, const Arguments&... arguments) const {
    if constexpr (detail::check_degree_is_named<typename Batch::Element>()) {
      using detail::capture_in_loop;
      const detail::KernelTerm<Batch, Kernel, decltype(capture_in_loop(domain_, arguments))...>
      term(domain_, kernel, capture_in_loop(domain_, arguments)...);
      const detail::Term<Number>* terms[] = {&term};
      detail::run_terms(terms, 1, dst, src, mode);
    }
  }
  /// \endcond

 private:
  template <class Kernel, class... Captured>
  void for_each_with(const Kernel& kernel, const Captured&... arguments) const {
    [[maybe_unused]] const Vector<Number>* no_dst = nullptr;
    (detail::prepare_argument(*domain_, arguments, no_dst), ...);
    if constexpr (detail::check_degree_is_named<typename Batch::Element>())
      for (const auto& color : domain_->colors)
        detail::launch_kernel<Batch>(color, {0, color.n_batches}, kernel,
                                     detail::handle_of<Batch>(*domain_, color, arguments)...);
  }

  detail::DomainPointer<Number> domain_;
};

}  // namespace sumac
