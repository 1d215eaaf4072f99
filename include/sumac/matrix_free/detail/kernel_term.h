#pragma once

#include <tuple>
#include <utility>

#include "sumac/matrix_free/detail/contiguous_access.h"
#include "sumac/matrix_free/detail/term.h"
#include "sumac/matrix_free/kernel.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

template <class Handle, class Batch>
SUMAC_FUNCTION void begin_batch(const Handle& /*handle*/, const Batch& /*batch*/) {}

template <class Number, class Batch>
SUMAC_FUNCTION void begin_batch([[maybe_unused]] const Target<Number>& dst,
                                [[maybe_unused]] const Batch& batch) {
  if constexpr (!on_gpu) dst.fresh.zero(batch.batch, dst.values);
  if constexpr (has_discontinuous_field<typename Batch::Element> && Batch::Team::dim == Batch::dim)
    zero_fresh_cells(batch, dst);
}

template <class Number, int n_fields, class Batch>
SUMAC_FUNCTION void begin_batch(const Targets<Number, n_fields>& dst, const Batch& batch) {
  for (int i = 0; i < n_fields; ++i) begin_batch(dst[i], batch);
}

/// A kernel with its handles. A std::tuple would not work on a GPU.
template <class Kernel, class Indices, class... Handles>
struct KernelCall;

template <class Kernel, std::size_t... i, class... Handles>
struct KernelCall<Kernel, std::index_sequence<i...>, Handles...> : Member<i, Handles>... {
  Kernel kernel;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& batch) const {
    (detail::begin_batch(Member<i, Handles>::value, batch), ...);
    kernel(batch, Member<i, Handles>::value...);
  }
};

template <class Batch, class Kernel, class... Handles>
void launch_kernel(const Color<typename Batch::Element::Number>& color, BatchRange batches,
                   const Kernel& kernel, const Handles&... handles) {
  using Call = KernelCall<Kernel, std::index_sequence_for<Handles...>, Handles...>;
  [[maybe_unused]] const char* label = Batch::Team::dim == Batch::dim ? "cell_loop" : "face_loop";
  if constexpr (check_kernel<Kernel, Batch, Handles...>())
    launch<Batch>(label, color, batches, Call{{handles}..., kernel});
}

struct EmptyKernel {
  template <class Batch, class Target>
  SUMAC_FUNCTION void operator()(const Batch& /*batch*/, const Target& /*dst*/) const {}
};

/// Zeroes the entries in `dst.fresh`. A term must do that even if it has nothing to add.
template <class Batch, class Number>
void zero_fresh([[maybe_unused]] const Color<Number>& color, BatchRange batches,
                const Target<Number>& dst) {
  if constexpr (Batch::Element::is_discontinuous && Batch::kind == EntityKind::cell)
    launch_kernel<Batch>(color, batches, EmptyKernel(), dst);
  else
    for (auto batch = batches.begin; batch < batches.end; ++batch)
      dst.fresh.zero(batch, dst.values);
}

// How a further argument of a loop is captured, checked, and shown to the kernel.

template <class Number>
const Vector<Number>* capture(const Vector<Number>& vector) {
  return &vector;
}

template <class Number>
PointData<Number> capture(const PointData<Number>& data) {
  return data;
}

template <class Other>
auto capture(const Other& other) {
  static_assert(!sizeof(Other),
                "sumac: a further argument of a kernel is a Vector, a PointData, "
                "coefficient(space, vector) or, in a form, coefficient(function). Use "
                "tabulate(function) for a loop, and make a number a member of the kernel.");
  return other;
}

/// Captures an argument for a single loop. fields/field_coefficient.h has an overload, so calls
/// must be unqualified.
template <class Number, class Argument>
auto capture_in_loop(const DomainPointer<Number>& /*domain*/, const Argument& argument) {
  return capture(argument);
}

template <class Number>
void prepare_argument(const Domain<Number>& domain, const Vector<Number>* vector,
                      const Vector<Number>* dst) {
  prepare_input(domain, *vector, dst);
}

template <class Number>
void prepare_argument(const Domain<Number>& domain, const PointData<Number>& data,
                      const Vector<Number>* /*dst*/) {
  data.require_domain(domain);
  data.refresh();
}

template <class Batch, class Number>
SourceOn<Batch> handle_of(const Domain<Number>& domain, const Color<Number>& color,
                          const Vector<Number>* vector) {
  return source_handle<typename Batch::Element>(domain, color, vector, /*plain=*/false);
}

template <class Batch, class Number>
auto handle_of(const Domain<Number>& /*domain*/, const Color<Number>& color,
               const PointData<Number>& data) {
  return data.template handle<Batch::Team::n_points>(color);
}

/// A user's kernel as a term. `Captured` are the results of `capture`.
template <class Batch, class Kernel, class... Captured>
class KernelTerm final : public TermOn<Batch> {
  using Number = typename Batch::Element::Number;

 public:
  KernelTerm(DomainPointer<Number> domain, const Kernel& kernel, Captured... arguments)
      : TermOn<Batch>(std::move(domain)), kernel_(kernel), arguments_(std::move(arguments)...) {}

  void prepare(const Vector<Number>* dst) const override {
    prepare(dst, std::index_sequence_for<Captured...>());
  }

  using TermOn<Batch>::run;
  void run(std::size_t color, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    run(this->domain().colors[color], batches, src, dst, std::index_sequence_for<Captured...>());
  }

 private:
  template <std::size_t... i>
  void prepare([[maybe_unused]] const Vector<Number>* dst, std::index_sequence<i...>) const {
    (prepare_argument(this->domain(), std::get<i>(arguments_), dst), ...);
  }

  template <std::size_t... i>
  void run(const Color<Number>& color, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst, std::index_sequence<i...>) const {
    launch_kernel<Batch>(color, batches, kernel_, src, dst,
                         handle_of<Batch>(this->domain(), color, std::get<i>(arguments_))...);
  }

  Kernel kernel_;
  std::tuple<Captured...> arguments_;
};

}  // namespace sumac::detail
