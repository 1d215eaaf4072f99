#pragma once

#include "sumac/operators/interior_penalty.h"
#include "sumac/physics/detail/jacobian_term.h"

namespace sumac::detail {

/// The part of Nitsche's terms that has the data g: they are evaluated with -g for the jump u - g.
template <class Number>
struct WallDataKernel {
  PenaltyWallKernel<Number> wall;
  DeviceInputs<Number, 1> data;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& face, const Source<Number>& /*src*/,
                                 const Target<Number>& dst) const {
    constexpr int n = Batch::n_components;
    using U = PerComponent<Simd<Number>, n>;
    FEFaceEvaluation v(face);
    face.for_each_q_point([&](const auto& q) {
      U jump;
      for (int c = 0; c < n; ++c)
        component<n>(c, jump) =
            -data.coefficient(0, c, face.data.first_batch + face.batch, q.index);
      wall.submit(face, v, q, jump, U{});
    });
    v.integrate(values | gradients);
    v.distribute_local_to_global(dst);
  }
};

template <class Element, class Number = typename Element::Number>
class WallDataTerm final : public PenaltyFaces<Number> {
 public:
  /// `bind_data(faces)` returns g.
  template <class Bind>
  WallDataTerm(const Domain<Number>& cells, StockCoefficient<Number> k, double penalty,
               const Walls& walls, const Bind& bind_data)
      : PenaltyFaces<Number>(cells, std::move(k), penalty, walls),
        data_{{}, this->domain().n_points(), {bind_data(this->faces())}} {
    require_entries(data_.coefficients[0].n_entries(), Element::n_components);
  }

  void prepare(const Vector<Number>* /*dst*/) const override { data_.coefficients[0].refresh(); }

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = this->domain().colors[index];
    const WallDataKernel<Number> kernel{{this->weights(color)}, data_.for_device()};
    launch_kernel<Face<Element>>(color, batches, kernel, src, dst);
  }

  std::size_t bytes() const override {
    return PenaltyFaces<Number>::bytes() + data_.coefficients[0].bytes();
  }

 private:
  LawInputs<Number, 1> data_;
};

template <class K, class G>
struct WallDataForm : Form {
  InteriorPenaltyForm<K> form;
  G g;

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    if constexpr (check_takes_penalty<Element>()) {
      const auto& cells = matrix_free.domain();
      const Walls walls(*cells->space, form.walls);
      return std::make_unique<WallDataTerm<Element>>(
          *cells, resolve_coefficient<Element::dim>(cells, inputs, form.k),
          form.penalty_for(Element::degree), walls, [&](const DomainPointer<Number>& faces) {
            return bind_coefficient<Element::dim>(faces, inputs, g);
          });
    } else {
      return nullptr;
    }
  }
};

/// The Jacobian of a term that does not depend on u.
struct ZeroForm : Form {
  static constexpr unsigned cell_geometry(int /*n_components*/) { return update_nothing; }

  template <class Element, class Inputs>
  auto bind(const MatrixFree<Element>& matrix_free, Inputs& /*inputs*/) const {
    return make_zero_term(*matrix_free.domain());
  }
};

template <class K, class G>
struct WeakDirichlet {
  InteriorPenaltyForm<K> form;
  G g;

  WallDataForm<K, G> residual_form(Parameter /*time*/) const { return {{}, form, g}; }
  template <class State>
  ZeroForm jacobian_form(State /*u*/, Parameter /*time*/) const {
    return {};
  }
};

template <class K, class G>
inline constexpr bool is_physics<WeakDirichlet<K, G>> = true;

template <class K, class G>
inline constexpr bool has_own_forms<WeakDirichlet<K, G>> = true;

}  // namespace sumac::detail
