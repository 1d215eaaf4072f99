#pragma once

#include "sumac/physics/detail/linearize.h"
#include "sumac/physics/detail/numerical_flux_jacobian.h"
#include "sumac/physics/detail/sparse_tangent.h"

namespace sumac::detail {

template <class Number>
void zero_buffer(const PointBuffer<Number>& buffer) {
  const std::size_t size = pack_offset(buffer.n_points, buffer.n_entries,
                                       buffer.batches.end - buffer.batches.begin, 0, 0);
  Kokkos::deep_copy(
      Kokkos::View<Simd<Number>*, MemorySpace, Kokkos::MemoryUnmanaged>(buffer.values, size),
      Simd<Number>{});
}

/// Keeps the tangent of a law up to date in a `Storage`. `Batch` is a `Cell` or a `Face`.
template <class Batch, class Storage>
class LinearizedTerm : public TermOn<Batch> {
  using Number = typename Batch::Element::Number;
  using Linearize = typename Tangent<Number>::Linearize;

 public:
  /// `differentiate` finds the state in the buffer, and adds the tangent. A null `u` is zero.
  LinearizedTerm(const DomainPointer<Number>& domain, const Vector<Number>* u,
                 Linearize differentiate, BoundCoefficients<Number> coefficients)
      : TermOn<Batch>(domain),
        u_(u),
        differentiate_(std::move(differentiate)),
        coefficients_(std::move(coefficients)),
        tangent_(*domain) {
    LinearizedTerm::update();
  }

  void update() final {
    coefficients_.refresh();
    if (u_) prepare_input<Number>(this->domain(), *u_, nullptr);
    tangent_.update([this](const Color<Number>& color, const PointBuffer<Number>& buffer) {
      if (!u_) zero_buffer(buffer);
      write_state<typename Batch::Element, Batch::kind>(this->domain(), color, buffer, u_);
      differentiate_(color, buffer);
    });
  }

  std::size_t bytes() const final { return tangent_.bytes() + coefficients_.bytes(); }

  const Storage& storage() const { return tangent_; }

 private:
  const Vector<Number>* u_;
  Linearize differentiate_;
  BoundCoefficients<Number> coefficients_;
  Storage tangent_;
};

/// Applies the stored tangent of one field.
template <class Batch, class Number = typename Batch::Element::Number>
class JacobianTerm final : public LinearizedTerm<Batch, Tangent<Number>> {
  static_assert(!is_any_element<typename Batch::Element> || Batch::n_components == 1,
                "sumac: on an AnyElement, only the law of a scalar field can have a Jacobian. Name "
                "the degree with Element or SimplexElement.");

 public:
  using LinearizedTerm<Batch, Tangent<Number>>::LinearizedTerm;

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = this->domain().colors[index];
    if constexpr (is_any_element<typename Batch::Element>)
      compiled::apply_tangent(this->domain(), stored(), color, batches, src, dst);
    else
      apply_tangent<Batch>(stored(), color, batches, src, dst);
  }

  std::optional<ColorTangent<Number>> tangent(std::size_t color) const override {
    return ColorTangent<Number>{stored(), this->domain().colors[color].first_batch};
  }

  const StoredTangent<Number>& stored() const { return this->storage().stored(); }
};

/// The same for several fields.
template <class Batch, class Number = typename Batch::Element::Number>
class CoupledJacobianTerm final : public LinearizedTerm<Batch, SparseTangent<Number>> {
 public:
  using LinearizedTerm<Batch, SparseTangent<Number>>::LinearizedTerm;

  using TermOn<Batch>::run;
  void run(std::size_t index, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    const SparseTangentKernel<Number> kernel{this->storage().per_cell(),
                                             this->storage().per_point()};
    launch_kernel<Batch>(this->domain().colors[index], batches, kernel, src, dst);
  }
};

/// `Given` is the type of the numbers in u, or void for u = 0.
template <class Physics, class Given>
struct JacobianForm : Form {
  Physics physics;
  const Vector<Given>* u;
  Parameter time;

  static constexpr unsigned cell_geometry(int /*n_components*/) {
    return Physics::kind == EntityKind::cell ? update_everything : update_nothing;
  }

  template <class Element, class Inputs>
  std::unique_ptr<Term<typename Element::Number>> bind(const MatrixFree<Element>& matrix_free,
                                                       Inputs& inputs) const {
    auto term = bind_flux_and_source(matrix_free, inputs);
    if constexpr (has_face_term<Element, Physics>())
      term->append(numerical_flux_jacobian(matrix_free, inputs, physics, time,
                                           state<Element::dim>(matrix_free.domain(), inputs)));
    return term;
  }

  template <class Element, class Inputs>
  std::unique_ptr<Term<typename Element::Number>> bind_flux_and_source(
      const MatrixFree<Element>& matrix_free, [[maybe_unused]] Inputs& inputs) const {
    using Number = typename Element::Number;
    using Kernel = LinearizeLaw<LawOn<Element, typename Physics::Law>,
                                DeviceInputs<Number, Physics::n_coefficients>, Number, Element::dim,
                                Element::n_components, Physics::kind>;
    if constexpr (Kernel::is_needed) {
      const auto domain = physics.domain(matrix_free);
      const auto bound = physics.template bind_inputs<Element::dim>(domain, inputs, time);
      using Batch = typename Physics::template Batch<Element>;
      using Result =
          std::conditional_t<is_mixed<Element>, CoupledJacobianTerm<Batch>, JacobianTerm<Batch>>;
      return std::make_unique<Result>(
          domain, state<Element::dim>(domain, inputs),
          [law = law_on<Element>(physics.law), bound](const Color<Number>& color,
                                                      const PointBuffer<Number>& buffer) {
            Kernel{law, bound.for_device(), color, buffer}.run();
          },
          bound.listed());
    } else {
      return make_zero_term(*matrix_free.domain());
    }
  }

  template <int dim, class Number, class Inputs>
  const Vector<Number>* state([[maybe_unused]] const DomainPointer<Number>& domain,
                              [[maybe_unused]] Inputs& inputs) const {
    if constexpr (std::is_void_v<Given>)
      return nullptr;
    else
      return resolve<dim>(domain, inputs, u);
  }
};

}  // namespace sumac::detail
