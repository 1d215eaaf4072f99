#pragma once

#include "sumac/base/mpi.h"
#include "sumac/operators/detail/bernstein_kernel.h"
#include "sumac/operators/detail/face_coupling.h"
#include "sumac/operators/detail/helmholtz_kernel.h"
#include "sumac/operators/detail/separable_kernel.h"
#include "sumac/operators/form.h"

namespace sumac::detail {

/// Multiplies the entries from `begin` to `end` at each point of a color by a coefficient.
template <class Number>
void scale_entries(const PackView<Number>& stored, const Color<Number>& color, int begin, int end,
                   const TangentPart<Number>& factor);

/// Picks the fastest kernel for each color. `Stiffness` and `Mass` tell the kind of a coefficient:
/// `Absent`, double for a uniform one, or `PointData`.
template <class Element, class Stiffness, class Mass>
class HelmholtzTerm final : public Term<typename Element::Number> {
  using Number = typename Element::Number;
  static constexpr bool has_stiffness = is_present<Stiffness>;
  static constexpr bool has_mass = is_present<Mass>;
  static constexpr bool is_constant =
      !std::is_same_v<Stiffness, PointData<Number>> && !std::is_same_v<Mass, PointData<Number>>;
  using Curved = CurvedHelmholtzKernel<Element, has_stiffness, has_mass>;
  using Bernstein = BernsteinKernel<Element, StoredMetricLaw<Element, has_stiffness, has_mass>,
                                    has_stiffness, has_mass>;
  using Separable = SeparableKernel<Element, has_stiffness, has_mass>;

 public:
  HelmholtzTerm(const DomainPointer<Number>& domain, StockCoefficient<Number> stiffness,
                StockCoefficient<Number> mass)
      : Term<Number>(domain), stiffness_(std::move(stiffness)), mass_(std::move(mass)) {
    mpi::fail_together(domain->communicator(), [&] {
      for (const auto& color : domain->colors)
        stored_.push_back(n_stored_points(color) > 0
                              ? allocate_packs<Number>("metric", color.n_batches,
                                                       n_stored_points(color), Curved::n_entries)
                              : PackView<Number>());
      read_coefficients();
    });
  }

  void update() override {
    stiffness_.update();
    mass_.update();
    if (!is_constant || stiffness_.part().constant != k_.constant ||
        mass_.part().constant != m_.constant)
      read_coefficients();
  }

  void follow_variables() override {
    if (stiffness_.has_changed() || mass_.has_changed()) update();
  }

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = this->domain().colors[index];
    const auto run_with = [&](const auto& kernel) { run_kernel(kernel, color, batches, src, dst); };
    if (color.cell_class == CellClass::curved) return run_with(Curved{stored_[index]});
    if constexpr (!is_simplex<Element>) {
      if constexpr (is_constant)
        if (color.cell_class == CellClass::cartesian) return run_with(*separable_);
      if (color.cell_class == CellClass::multilinear)
        return run_with(straight<CellClass::multilinear>(color));
    }
    if constexpr (is_simplex<Element> && is_constant)
      run_with(Bernstein{{stored_[index]}});
    else
      run_with(straight<CellClass::affine>(color));
  }

  std::optional<ColorTangent<Number>> tangent(std::size_t index) const override {
    using Stored = StoredTangent<Number>;
    const auto& color = this->domain().colors[index];
    ColorTangent<Number> result;
    auto& parts = result.stored.parts;
    result.stored.is_zero = false;
    if (color.cell_class == CellClass::curved) {
      result.includes_geometry = true;
      if (has_stiffness) parts[Stored::matrix] = TangentPart<Number>::of(stored_[index]);
      if (has_mass)
        parts[Stored::reaction] = TangentPart<Number>::of(stored_[index], Curved::n_metric);
    } else {
      result.first_batch = color.first_batch;
      parts[Stored::a] = k_;
      parts[Stored::reaction] = m_;
    }
    return result;
  }

  std::size_t bytes() const override {
    std::size_t sum = stiffness_.bytes() + mass_.bytes();
    for (const auto& view : stored_) sum += bytes_of(view);
    return sum;
  }

 private:
  static int n_stored_points(const Color<Number>& color) {
    if (color.cell_class == CellClass::curved) return Element::n_points;
    return is_simplex<Element> && is_constant ? 1 : 0;
  }

  template <class Kind>
  static auto handle([[maybe_unused]] const TangentPart<Number>& part,
                     [[maybe_unused]] const Color<Number>& color) {
    if constexpr (!is_present<Kind>)
      return Absent();
    else if constexpr (std::is_same_v<Kind, double>)
      return Constant<Number>{part.constant};
    else
      return PointHandle<Number, Element::n_points>(part.address(color.first_batch, 0, 0), 1);
  }

  template <CellClass cell_class>
  auto straight(const Color<Number>& color) const {
    const auto k = handle<Stiffness>(k_, color);
    const auto m = handle<Mass>(m_, color);
    return StraightHelmholtzKernel<Element, cell_class, std::decay_t<decltype(k)>,
                                   std::decay_t<decltype(m)>>{k, m};
  }

  template <class Kernel>
  static void run_kernel(const Kernel& kernel, const Color<Number>& color, BatchRange batches,
                         const Source<Number>& src, const Target<Number>& dst) {
    using Call = KernelCall<Kernel, std::index_sequence<0, 1>, Source<Number>, Target<Number>>;
    const char* label = !has_stiffness ? "mass" : has_mass ? "helmholtz" : "laplace";
    launch<typename Kernel::Batch, Kernel::n_tiles>(label, color, batches,
                                                    Call{{src}, {dst}, kernel});
  }

  void read_coefficients() {
    k_ = stiffness_.part();
    m_ = mass_.part();
    if constexpr (is_constant && !is_simplex<Element>) {
      if (!separable_) separable_.emplace(this->domain().rule.line);
      separable_->set_coefficients(k_.constant, m_.constant);
    }
    for (std::size_t index = 0; index < stored_.size(); ++index) {
      const auto& color = this->domain().colors[index];
      const auto& stored = stored_[index];
      if (stored.size() == 0) continue;
      PointGeometry<Number> geometry;
      geometry.takes_midpoint_rule = color.cell_class != CellClass::curved;
      if (has_stiffness) geometry.metric = stored;
      if (has_mass) geometry.JxW = stored;
      compute_point_geometry(this->domain(), color, geometry);
      if constexpr (has_stiffness) scale_entries(stored, color, 0, Curved::n_metric, k_);
      if constexpr (has_mass) scale_entries(stored, color, Curved::n_metric, Curved::n_entries, m_);
    }
  }

  StockCoefficient<Number> stiffness_;
  StockCoefficient<Number> mass_;
  /// The two coefficients as of the last update, so that cells of all classes agree.
  TangentPart<Number> k_;
  TangentPart<Number> m_;
  std::optional<std::conditional_t<is_simplex<Element>, Absent, Separable>> separable_;
  /// The metric and the mass weight of each color; see `n_stored_points`.
  std::vector<PackView<Number>> stored_;
};

/// The kind that a `HelmholtzTerm` sees in a form's coefficient.
template <class T, class Number>
using KindOf = std::conditional_t<!is_present<T>, Absent,
                                  std::conditional_t<is_uniform<T>, double, PointData<Number>>>;

template <class Stiffness, class Mass>
struct HelmholtzForm : Form {
  Stiffness stiffness;
  Mass mass;

  static constexpr unsigned cell_geometry(int n_components) {
    return n_components == 1 ? update_nothing : update_gradients | update_JxW_values;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    require_one_field<Element>();
    const auto& domain = matrix_free.domain();
    const auto k = resolve_coefficient<Element::dim>(domain, inputs, stiffness);
    const auto m = resolve_coefficient<Element::dim>(domain, inputs, mass);
    if constexpr (!is_any_element<Element>)
      return std::make_unique<
          HelmholtzTerm<Element, KindOf<Stiffness, Number>, KindOf<Mass, Number>>>(domain, k, m);
    else if constexpr (is_present<Stiffness>)
      return compiled::helmholtz_term(domain, k, m);
    else
      return compiled::mass_term(domain, m);
  }
};

template <class Stiffness, class Mass>
inline constexpr bool lacks_face_terms<HelmholtzForm<Stiffness, Mass>> = is_present<Stiffness>;

/// The form with `shift` times `capacity` added to its mass coefficient, as an implicit time step
/// needs it. That saves the pass over the cells that a `mass` form would take. `capacity` is any
/// coefficient of a stock form, and both are read again in each update.
template <class Stiffness, class Mass, class Capacity>
auto add_mass(const HelmholtzForm<Stiffness, Mass>& form, Parameter shift,
              const Capacity& capacity) {
  auto mass = shifted(form.mass, shift, capacity);
  return HelmholtzForm<Stiffness, decltype(mass)>{{}, form.stiffness, std::move(mass)};
}

}  // namespace sumac::detail
