#pragma once

#include "sumac/base/detail/host_function.h"
#include "sumac/physics/detail/numerical_flux_term.h"

namespace sumac::detail {

/// A velocity as the kernels read it. A uniform one is not stored at the points.
template <class Number, int dim>
struct VelocityHandle {
  TangentPart<Number> at_points;
  Tensor<Number, dim> uniform;

  template <class Batch, class QPoint>
  SUMAC_FUNCTION Tensor<Simd<Number>, dim> operator()(const Batch& cell, const QPoint& q) const {
    const std::size_t batch = cell.data.first_batch + cell.batch;
    Tensor<Simd<Number>, dim> velocity;
    for (int d = 0; d < dim; ++d)
      velocity[d] = at_points.values ? at_points(batch, q.index, d) : Simd<Number>(uniform[d]);
    return velocity;
  }
};

template <class Velocity>
struct CellAdvectionKernel {
  Velocity velocity;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, const Source& src, const Target& dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point(
        [&](auto q) { phi.submit_gradient(carried(phi.get_value(q), -velocity(cell, q)), q); });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }

  template <class U, class Direction>
  static SUMAC_FUNCTION auto carried(const U& u, const Direction& direction) {
    if constexpr (is_tensor<U>)
      return outer(u, direction);
    else
      return u * direction;
  }
};

/// The numerical flux that takes u from the side that the velocity comes from.
template <class Velocity>
struct UpwindFlux {
  Velocity velocity;

  template <class Face, class QPoint, class U>
  SUMAC_FUNCTION U operator()(const Face& face, const QPoint& q, const U& u_inner,
                              const U& u_outer) const {
    using Value = typename Face::Value;
    const Value inward = -dot(velocity(face, q), face.normal(q));
    return min(inward, Value(0)) * u_inner + max(inward, Value(0)) * u_outer;
  }
};

template <class Velocity>
struct BoundaryAdvectionKernel {
  Velocity velocity;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, const Source& src, const Target& dst) const {
    using Value = typename Face::Value;
    FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(values);
    face.for_each_q_point([&](auto q) {
      const Value outward = dot(velocity(face, q), face.normal(q));
      phi.submit_value(max(outward, Value(0)) * phi.get_value(q), q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

/// The part of advection on the cells, the interior faces or the boundary, as `Batch` says.
template <class Batch, class Number = typename Batch::Element::Number>
class AdvectionTerm final : public Term<Number> {
  using Velocity = VelocityHandle<Number, Batch::dim>;

 public:
  template <class Inputs, class T, int n>
  AdvectionTerm(const DomainPointer<Number>& domain, Inputs& /*inputs*/,
                const Tensor<T, n>& uniform)
      : Term<Number>(domain) {
    require_velocity_entries(n_numbers<Tensor<T, n>>, Batch::dim);
    if constexpr (n == Batch::dim && !is_tensor<T>)
      for (int d = 0; d < n; ++d) velocity_.uniform[d] = static_cast<Number>(uniform[d]);
  }

  template <class Inputs, class Varying>
  AdvectionTerm(const DomainPointer<Number>& domain, Inputs& inputs, const Varying& varying)
      : Term<Number>(domain), data_(resolve<Batch::dim>(domain, inputs, varying)) {
    require_velocity_entries(data_->n_entries(), Batch::dim);
    data_->refresh();
    velocity_.at_points = TangentPart<Number>::of(data_->values());
  }

  void update() override {
    if (data_) data_->refresh();
  }
  void follow_variables() override { update(); }

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    using Kernel =
        std::conditional_t<Batch::kind == EntityKind::cell, CellAdvectionKernel<Velocity>,
                           std::conditional_t<Batch::kind == EntityKind::boundary_face,
                                              BoundaryAdvectionKernel<Velocity>,
                                              NumericalFluxKernel<UpwindFlux<Velocity>>>>;
    launch_kernel<Batch>(this->domain().colors[index], batches, Kernel{velocity_}, src, dst);
  }

  std::size_t bytes() const override { return data_ ? data_->bytes() : 0; }

 private:
  std::optional<PointData<Number>> data_;
  Velocity velocity_{};
};

// These overloads give a velocity the type in which its form stores it.

template <class T, int n>
Tensor<T, n> capture_velocity(const Tensor<T, n>& uniform) {
  return uniform;
}

template <class Function>
Coefficient<Function> capture_velocity(const Coefficient<Function>& function) {
  return function;
}

/// Throws if `field` is discontinuous, or has gradients.
FieldCoefficient capture_velocity(const FieldCoefficient& field);

template <class Other>
Tensor<double, 1> capture_velocity(const Other& /*other*/) {
  static_assert(!sizeof(Other),
                "sumac: a velocity is needed on the faces too, so it is a Tensor, a "
                "coefficient(function) or a coefficient(space, vector)");
  return {};
}

template <class T>
using CapturedVelocity = decltype(capture_velocity(std::declval<const T&>()));

template <class Function, int dim>
inline constexpr bool takes_material<Coefficient<Function>, dim> = takes_material<Function, dim>;

template <class Velocity>
struct AdvectionForm : Form {
  Velocity velocity;

  static constexpr unsigned cell_geometry(int /*n_components*/) {
    return update_gradients | update_JxW_values;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    require_one_field<Element>();
    static_assert(!is_any_element<Element>,
                  "sumac: upwind_advection is compiled for one degree, so name that with "
                  "DiscontinuousElement, Element or SimplexElement.");
    static_assert(!has_discontinuous_field<Element> || !takes_material<Velocity, Element::dim>,
                  "sumac: a function of the material has two values on an interior face. Make the "
                  "velocity a function of the point alone.");
    if constexpr (is_mixed<Element> || is_any_element<Element>) {
      return nullptr;
    } else {
      require_geometry_for_physics(matrix_free.options());
      const auto& cells = matrix_free.domain();
      auto term = part<Cell<Element>>(cells, inputs);
      if constexpr (has_discontinuous_field<Element>)
        term->append(part<InteriorFace<Element>>(make_interior_domain(*cells), inputs));
      term->append(part<Face<Element>>(make_boundary_domain(*cells, {}), inputs));
      return term;
    }
  }

  template <class Batch, class Number, class Inputs>
  std::unique_ptr<Term<Number>> part(const DomainPointer<Number>& domain, Inputs& inputs) const {
    return std::make_unique<AdvectionTerm<Batch>>(domain, inputs, velocity);
  }
};

}  // namespace sumac::detail
