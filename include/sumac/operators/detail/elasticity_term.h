#pragma once

#include "sumac/matrix_free/matrix_free.h"
#include "sumac/operators/detail/bernstein_kernel.h"
#include "sumac/operators/detail/stock_coefficient.h"
#include "sumac/operators/detail/symmetric_matrix.h"
#include "sumac/operators/hooke.h"

namespace sumac::detail {

/// lambda div u div v + 2 mu eps(u) : eps(v) + m u . v.
template <class Number, bool has_mass>
struct StockElasticityKernel {
  TangentPart<Number> lambda;
  TangentPart<Number> mu;
  TangentPart<Number> mass;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    using Used = std::conditional_t<has_mass, ValuesAndGradients, Gradients>;
    const std::size_t batch = cell.data.first_batch + cell.batch;
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(Used{});
    cell.for_each_q_point([&](auto q) {
      phi.submit_gradient(hooke(lambda.stored_or_constant(batch, q.index),
                                mu.stored_or_constant(batch, q.index), phi.get_gradient(q)),
                          q);
      if (has_mass) phi.submit_value(mass.stored_or_constant(batch, q.index) * phi.get_value(q), q);
    });
    phi.integrate(Used{});
    phi.distribute_local_to_global(dst);
  }
};

/// Linear elasticity with constant coefficients, as the law of a `BernsteinKernel`.
template <int dim, class Number>
struct ConstantElasticityLaw {
  using Value = Simd<Number>;
  static constexpr int n_coupled = dim;
  /// The upper triangle of grad u + grad u^T, by rows.
  static constexpr int n_strains = n_symmetric(dim);
  using Strain = Tensor<Value, n_strains>;

  struct InCell {
    Matrix<Value, dim> inverse;
    /// These three are multiplied by the cell's volume.
    Value half_lambda;
    Value half_mu;
    Value density;

    SUMAC_FUNCTION Strain strain(const Matrix<Value, dim>& reference_gradient) const {
      const auto gradient = reference_gradient * inverse;
      Strain result;
      for (int d = 0, entry = 0; d < dim; ++d)
        for (int e = d; e < dim; ++e, ++entry) result[entry] = gradient[d][e] + gradient[e][d];
      return result;
    }

    SUMAC_FUNCTION Matrix<Value, dim> flux(const Strain& strain) const {
      return hooke(half_lambda, half_mu, symmetric_matrix<dim>(strain)) * transpose(inverse);
    }

    SUMAC_FUNCTION Value mass() const { return density; }
  };

  Number lambda;
  Number mu;
  Number mass;

  template <class Batch>
  SUMAC_FUNCTION InCell at(const Batch& cell) const {
    const Value volume =
        PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0] * (dim == 2 ? 1.0 / 2 : 1.0 / 6);
    return {
        PackReader<Number, 1, dim * dim>(cell.data.inv_jacobian, cell.batch).template matrix<dim>(),
        lambda / 2 * volume, mu / 2 * volume, mass * volume};
  }
};

/// Linear elasticity. The coefficients are read in each apply, and all their kinds share one
/// compiled kernel. The domain needs `update_gradients` and `update_JxW_values`.
template <class Element, bool has_mass>
class StockElasticityTerm final : public Term<typename Element::Number> {
  using Number = typename Element::Number;
  using Coefficient = StockCoefficient<Number>;

 public:
  StockElasticityTerm(const DomainPointer<Number>& domain, Coefficient lambda, Coefficient mu,
                      Coefficient mass = {})
      : Term<Number>(domain),
        lambda_(std::move(lambda)),
        mu_(std::move(mu)),
        mass_(std::move(mass)) {
    if (const unsigned missing =
            (update_gradients | update_JxW_values) & ~domain->options.update_flags)
      throw UsageError(missing_flag_message(missing));
  }

  void update() override {
    for (auto* one : {&lambda_, &mu_, &mass_}) one->update();
  }

  void follow_variables() override {
    for (auto* one : {&lambda_, &mu_, &mass_})
      if (one->has_changed()) one->update();
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const StockElasticityKernel<Number, has_mass> kernel{lambda_.part(), mu_.part(),
                                                         mass_.updated_part()};
    const auto& cells = this->domain().colors[color];
    if constexpr (is_simplex<Element>) {
      using Law = ConstantElasticityLaw<Element::dim, Number>;
      using Bernstein = BernsteinKernel<Element, Law, true, has_mass>;
      const Law law{kernel.lambda.constant, kernel.mu.constant, kernel.mass.constant};
      if (cells.cell_class == CellClass::affine && !kernel.lambda.values && !kernel.mu.values &&
          !kernel.mass.values)
        return launch_kernel<typename Bernstein::Batch>(cells, batches, Bernstein{law}, src, dst);
    }
    launch_kernel<Cell<Element>>(cells, batches, kernel, src, dst);
  }

  std::optional<ColorTangent<Number>> tangent(std::size_t color) const override {
    using Stored = StoredTangent<Number>;
    Stored stored;
    stored.is_zero = false;
    stored.diffusion = Diffusion::small_strain;
    stored.parts[Stored::a] = stored.parts[Stored::c] = mu_.part();
    stored.parts[Stored::b] = lambda_.part();
    stored.parts[Stored::reaction] = mass_.updated_part();
    return ColorTangent<Number>{stored, this->domain().colors[color].first_batch};
  }

  std::size_t bytes() const override { return lambda_.bytes() + mu_.bytes() + mass_.bytes(); }

 private:
  Coefficient lambda_;
  Coefficient mu_;
  Coefficient mass_;
};

}  // namespace sumac::detail
