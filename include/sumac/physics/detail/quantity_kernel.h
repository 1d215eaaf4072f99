#pragma once

// A quantity reads the state from a buffer, so its kernel is compiled apart from the element.

#include "sumac/base/detail/first_error.h"
#include "sumac/fields/detail/face_gradients.h"
#include "sumac/physics/detail/by_fields.h"
#include "sumac/physics/detail/quantity.h"
#include "sumac/physics/detail/state.h"

namespace sumac::detail {

/// Evaluates a quantity at the points of a buffer. `Mixed` is the element if that has several
/// fields, and else void.
template <class Function, class Inputs, class Number, int dim, int n_components, EntityKind kind,
          class Mixed>
struct QuantityKernel {
  using Site = BufferSite<Number, dim, n_components, kind>;
  using U = PerComponent<Simd<Number>, n_components>;
  using Gradient = PerComponent<Tensor<Simd<Number>, dim>, n_components>;
  using Result = decltype(value_of(std::declval<Function>(), by_fields<Mixed>(U()),
                                   by_fields<Mixed>(Gradient()), std::declval<At<Site, Inputs>>()));

  static constexpr bool needs_field = reads_field<Function, At<Site, Inputs>>;
  static constexpr bool needs_gradient =
      needs_field && !reads_only_value<Function, decltype(by_fields<Mixed>(U())), At<Site, Inputs>>;
  static constexpr int n_entries = n_numbers<Result>;

  Function function;
  Inputs inputs;
  Color<Number> color;
  PointBuffer<Number> buffer;
  /// The values of two `PointData`. Only faces use `face_gradients`, as their buffer has none.
  const Simd<Number>* face_gradients;
  Simd<Number>* results;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const Site site{color, buffer, i / buffer.n_points, i % buffer.n_points};
    U u{};
    Gradient grad_u{};
    if constexpr (needs_field) read_field(site, u, grad_u);
    const Result result = value_of(function, by_fields<Mixed>(u), by_fields<Mixed>(grad_u),
                                   At<Site, Inputs>(site, inputs));
    SUMAC_UNROLL
    for (int k = 0; k < n_entries; ++k) results[offset(site, n_entries, k)] = flat(k, result);
  }

  SUMAC_FUNCTION void read_field(const Site& site, U& u, [[maybe_unused]] Gradient& grad_u) const {
    constexpr auto entries = buffer_entries(dim, n_components, kind);
    SUMAC_UNROLL
    for (int k = 0; k < n_components; ++k) flat(k, u) = site[entries.value + k];
    if constexpr (needs_gradient) {
      SUMAC_UNROLL
      for (int k = 0; k < n_components * dim; ++k)
        flat(k, grad_u) = offers_gradients(kind)
                              ? site[entries.gradient + k]
                              : face_gradients[offset(site, n_components * dim, k)];
    }
  }

  SUMAC_FUNCTION std::size_t offset(const Site& site, int per_point, int entry) const {
    return pack_offset(buffer.n_points, per_point, site.batch(), site.index(), entry);
  }
};

template <class Number>
using BufferWork = std::function<void(const Color<Number>&, const PointBuffer<Number>&)>;

/// Collective. Calls `work` for a few batches at a time, with a buffer that has room for the state.
template <class Number>
void for_each_state_buffer(const Domain<Number>& domain, const BufferWork<Number>& work);

/// Throws unless `result` is on `domain` and has `n_entries`.
template <class Number>
void require_quantity_result(const Domain<Number>& domain, const PointData<Number>& result,
                             int n_entries);

/// Collective. The JxW of each point.
template <class Number>
PointData<Number> point_weights(const DomainPointer<Number>& domain);

/// Collective. The integral of each entry.
template <class Number>
std::vector<double> integrate_entries(const DomainPointer<Number>& domain,
                                      const PointData<Number>& data);

/// A number or a `Tensor` of the same shape, with doubles in it.
template <class T>
struct WithDoubles {
  using type = double;
};
template <class T, int n>
struct WithDoubles<Tensor<T, n>> {
  using type = Tensor<typename WithDoubles<T>::type, n>;
};

/// Evaluates one type of quantity on a `MatrixFree` or a `Boundary`, whose batches are `Batch`.
template <class Batch, class Quantity>
struct QuantityOn {
  static_assert(Batch::kind != EntityKind::interior_face,
                "sumac: a quantity has one value of u at a point, and an interior face has two. "
                "Give InteriorFaces::for_each a kernel that writes a PointData.");

  using Element = typename Batch::Element;
  using Number = typename Element::Number;
  using Kernel =
      QuantityKernel<typename Quantity::Function, DeviceInputs<Number, Quantity::n_coefficients>,
                     Number, Element::dim, Element::n_components, Batch::kind,
                     std::conditional_t<is_mixed<Element>, Element, void>>;

  /// `u` may be null if the quantity does not read it.
  static void evaluate(const DomainPointer<Number>& domain, const Quantity& quantity,
                       const PointData<Number>& result, const Vector<Number>* u, double time) {
    require_quantity_result(*domain, result, Kernel::n_entries);
    const auto bound = quantity.template bind_inputs<Element::dim>(domain, time);
    for (const auto& one : bound.coefficients) one.refresh();
    std::optional<PointData<Number>> gradients;
    if constexpr (Kernel::needs_field) {
      prepare_input<Number>(*domain, *u, nullptr);
      if (Kernel::needs_gradient && !offers_gradients(Batch::kind))
        gradients = face_gradients(domain, *u);
    }

    // A GPU reads coefficients through its read-only cache, so the kernel must not write to them.
    bool is_staged = false;
    for (const auto& one : bound.coefficients)
      if (on_gpu && one.data && one.data->values().data() == result.values().data())
        is_staged = true;
    const auto target = is_staged ? PointData<Number>(domain, result.n_entries()) : result;

    for_each_state_buffer<Number>(*domain, [&](const auto& color, const auto& buffer) {
      write_state<Element, Batch::kind>(*domain, color, buffer, Kernel::needs_field ? u : nullptr);
      parallel_for_that_may_throw(
          "quantity", buffer.all_points(),
          Kernel{quantity.function, bound.for_device(), color, buffer,
                 gradients ? gradients->values().data() : nullptr, target.values().data()});
    });
    if (is_staged) Kokkos::deep_copy(flatten(result.values()), flatten(target.values()));
  }

  static PointData<Number> tabulate(const DomainPointer<Number>& domain, const Quantity& quantity,
                                    const Vector<Number>* u, double time) {
    PointData<Number> values(domain, Kernel::n_entries);
    evaluate(domain, quantity, values, u, time);
    return values;
  }

  static auto integrate(const DomainPointer<Number>& domain, const Quantity& quantity,
                        const Vector<Number>* u, double time) {
    const auto sums = integrate_entries(domain, tabulate(domain, quantity, u, time));
    typename WithDoubles<typename Kernel::Result>::type result{};
    for (int k = 0; k < Kernel::n_entries; ++k) flat(k, result) = sums[k];
    return result;
  }

  static constexpr void require_no_field() {
    static_assert(!Kernel::needs_field,
                  "sumac: this quantity is no function(at), so give it the vector u too");
  }
};

}  // namespace sumac::detail
