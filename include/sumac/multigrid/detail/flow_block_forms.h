#pragma once

// The forms that stand in for the blocks of a flow in a `FlowPreconditioner`.

#include "sumac/operators/helmholtz.h"
#include "sumac/physics/detail/elasticity_form.h"
#include "sumac/physics/detail/oseen_term.h"
#include "sumac/physics/detail/tangent_kernels.h"

namespace sumac::detail {

/// The velocity's block of a `FlowForm`. It leaves out the dilatation, and so stays well
/// conditioned.
template <class Flow>
struct VelocityForm : Form {
  Flow flow;
  /// The density times the velocity. Only a flow with a density has it.
  std::optional<PointData<double>> wind;

  static constexpr unsigned cell_geometry(int /*n_components*/) {
    return update_gradients | update_JxW_values;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    using Viscosity = decltype(Flow::viscosity);
    using Mass = decltype(Flow::mass);
    if constexpr (is_present<decltype(Flow::density)>) {
      constexpr int dim = Element::dim;
      const auto& domain = matrix_free.domain();
      const OseenCoefficients<Number> coefficients{
          resolve_coefficient<dim>(domain, inputs, flow.viscosity),
          resolve_coefficient<dim>(domain, inputs, flow.mass), flow.weights.transposed,
          resolve<dim>(domain, inputs, wind.value())};
      if constexpr (is_any_element<Element>)
        return compiled::oseen_term(domain, coefficients);
      else
        return OseenTerm<Element>::make(domain, coefficients);
    } else {
      if constexpr (!is_present<decltype(Flow::compressibility)>)
        if (flow.weights.transposed == 0)
          return HelmholtzForm<Viscosity, Mass>{{}, flow.viscosity, flow.mass}.bind(matrix_free,
                                                                                    inputs);
      return ElasticityForm<Absent, Viscosity, Mass>{{}, {}, flow.viscosity, flow.mass}.bind(
          matrix_free, inputs);
    }
  }
};

/// Applies a tangent whose numbers are in `data_`, to a scalar field.
template <class Batch, class Number = typename Batch::Element::Number>
class GivenTangentTerm : public Term<Number> {
 public:
  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const final {
    const auto& color = this->domain().colors[index];
    if constexpr (is_any_element<typename Batch::Element>)
      compiled::apply_tangent(this->domain(), stored_, color, batches, src, dst);
    else
      apply_tangent<Batch>(stored_, color, batches, src, dst);
  }

  std::size_t bytes() const final { return data_.bytes(); }

 protected:
  GivenTangentTerm(const DomainPointer<Number>& domain, PointData<Number> data)
      : Term<Number>(domain), data_(std::move(data)) {
    stored_.is_zero = false;
  }

  void take_part(typename StoredTangent<Number>::Part part, int first_entry) {
    stored_.parts[part] = TangentPart<Number>::of(data_.values(), first_entry);
  }

  const PointData<Number>& data() const { return data_; }

 private:
  PointData<Number> data_;
  StoredTangent<Number> stored_;
};

/// The integral of p drift . grad q. The point data holds the drift, followed by a zero.
template <class Element>
class DriftTerm final : public GivenTangentTerm<Cell<Element>> {
 public:
  DriftTerm(const DomainPointer<double>& domain, const PointData<double>& drift)
      : GivenTangentTerm<Cell<Element>>(domain, drift) {
    this->take_part(StoredTangent<double>::transport, 0);
    this->take_part(StoredTangent<double>::reaction, Element::dim);
    this->take_part(StoredTangent<double>::a, Element::dim);
  }
};

/// Sets the data of each face to `unit` times the least of its nodal values, clamped to [0, 1].
template <class Number>
void take_least_on_faces(const PointData<Number>& data, const Vector<Number>& nodal, double unit);

template <class Element, class Number = typename Element::Number>
class PenaltyTerm final : public GivenTangentTerm<Face<Element>> {
 public:
  PenaltyTerm(const DomainPointer<Number>& faces, const Vector<Number>* nodal, Parameter unit)
      : GivenTangentTerm<Face<Element>>(faces, PointData<Number>(faces, 1)),
        nodal_(nodal),
        unit_(unit) {
    this->take_part(StoredTangent<Number>::reaction, 0);
    PenaltyTerm::update();
  }

  void update() override { take_least_on_faces(this->data(), *nodal_, unit_.value()); }

 private:
  const Vector<Number>* nodal_;
  Parameter unit_;
};

/// The integral of penalty p q over the boundary. Nodal values tell each level which of its faces
/// have a penalty, so those faces need not be a group. The values are at most one, which keeps them
/// in the range of float.
struct PenaltyForm : Form {
  const Vector<double>* nodal;
  Parameter unit;

  static constexpr unsigned cell_geometry(int /*n_components*/) { return update_nothing; }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    const auto faces = make_boundary_domain(*matrix_free.domain(), {});
    return std::make_unique<PenaltyTerm<Element>>(
        faces, resolve<Element::dim>(faces, inputs, nodal), unit);
  }
};

}  // namespace sumac::detail
