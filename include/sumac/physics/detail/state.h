#pragma once

// The state at a point is u, its gradient and the point itself. Once it is in a `PointBuffer`, a
// law can be evaluated by a kernel that knows no element.

#include "sumac/matrix_free/detail/all_fields.h"
#include "sumac/matrix_free/matrix_free.h"
#include "sumac/physics/detail/cell_metric.h"
#include "sumac/physics/detail/common_elements.h"
#include "sumac/physics/detail/compiled_kernels.h"

namespace sumac::detail {

template <class Batch, bool = is_mixed<typename Batch::Element>>
struct EvaluationOf {
  using type = FieldEvaluation<Batch::kind, typename Batch::Element>;
};

template <class Batch>
struct EvaluationOf<Batch, true> {
  using type = AllFields<Batch>;
};

/// The evaluator of all components on a batch.
template <class Batch>
using EvaluationOn = typename EvaluationOf<Batch>::type;

/// The flags for all that a law can read on a batch: values, and on cells gradients too.
template <class Batch>
using AllOn = std::conditional_t<offers_gradients(Batch::kind), ValuesAndGradients, Values>;

/// The i-th number in a number, a vector or a matrix.
template <class T>
SUMAC_FUNCTION auto& flat([[maybe_unused]] int i, T& all) {
  if constexpr (is_tensor<std::remove_const_t<T>>) {
    constexpr int n = n_numbers<std::decay_t<decltype(all[0])>>;
    return flat(i % n, all[i / n]);
  } else {
    return all;
  }
}

/// Writes the state into a buffer. If `u.values` is null, it writes only the point.
template <class Number>
struct StateKernel {
  PointBuffer<Number> buffer;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& cell, const SourceOn<Batch>& u) const {
    if (flat(0, u).values) write_field(cell, u);
    if ((cell.data.update_flags & update_quadrature_points) != 0 && cell.n_lanes > 0)
      write_points(cell);
  }

  template <class Batch>
  SUMAC_FUNCTION void write_field(const Batch& cell, const SourceOn<Batch>& u) const {
    EvaluationOn<Batch> phi(cell);
    phi.read_dof_values(u);
    phi.evaluate(AllOn<Batch>{});
    if (cell.n_lanes > 0) cell.for_each_q_point([&](auto q) { write_field_at(cell, phi, q); });
  }

  template <class Batch, class QPoint>
  SUMAC_FUNCTION void write_field_at(const Batch& cell, const EvaluationOn<Batch>& phi,
                                     const QPoint& q) const {
    constexpr auto entries = buffer_entries(Batch::dim, Batch::n_components, Batch::kind);
    write(cell.batch, q.index, entries.value, phi.get_value(q));
    if constexpr (offers_gradients(Batch::kind))
      write(cell.batch, q.index, entries.gradient, phi.get_gradient(q));
  }

  /// A `StoredGeometry` reads nothing unless asked, so this one loop serves cells of every class.
  template <class Batch>
  SUMAC_FUNCTION void write_points(const Batch& cell) const {
    using Geometry =
        StoredGeometry<typename Batch::DataElement, entity_dim(Batch::kind, Batch::dim)>;
    const int first = buffer_entries(Batch::dim, Batch::n_components, Batch::kind).point;
    cell.for_each_point_of(Geometry(cell.data, cell.batch), [&](const auto& q) {
      write(cell.batch, q.index, first, cell.quadrature_point(q));
    });
  }

  template <class T>
  SUMAC_FUNCTION void write(std::size_t batch_in_color, std::size_t point, int first,
                            const T& numbers) const {
    SUMAC_UNROLL
    for (int i = 0; i < n_numbers<T>; ++i)
      buffer(batch_in_color - buffer.batches.begin, point, first + i) = flat(i, numbers);
  }
};

/// The kernel adds to no vector, so threads can share out the buffer's few batches as they like.
template <class Batch, class Number>
void launch_state_kernel(Color<Number> color, const PointBuffer<Number>& buffer,
                         const SourceOn<Batch>& u) {
  color.batches_per_chunk = 1;
  launch_kernel<Batch>(color, buffer.batches, StateKernel<Number>{buffer}, u);
}

#define SUMAC_STATE_KERNEL(Number, ...)                                                           \
  template void launch_state_kernel<Cell<__VA_ARGS__>>(Color<Number>, const PointBuffer<Number>&, \
                                                       const Source<Number>&);
SUMAC_FOR_COMMON_ELEMENTS(2, extern SUMAC_STATE_KERNEL)
SUMAC_FOR_COMMON_ELEMENTS(3, extern SUMAC_STATE_KERNEL)

/// Writes the state for the buffer's batches of a color, which takes `BufferEntries::reaction`
/// entries. `u` has passed `prepare_input`, and is read with its Dirichlet values. If it is null,
/// only the point is written.
template <class Element, EntityKind kind, class Number>
void write_state(const Domain<Number>& domain, const Color<Number>& color,
                 const PointBuffer<Number>& buffer, const Vector<typename Element::Number>* u) {
  const auto source = source_handle<Element>(domain, color, u, /*plain=*/true);
  if constexpr (is_any_element<Element>) {
    static_assert(Element::n_components == 1 || std::is_same_v<Number, double>,
                  "sumac: an AnyElement evaluates a vector field only in double. For float, name "
                  "the degree with Element or SimplexElement.");
    static_assert(!is_mixed<Element>,
                  "sumac: on AnyElements, evaluate a quantity on field<0>() and its block, or "
                  "name the degrees with Element or SimplexElement.");
    compiled::write_state(domain, color, buffer, source);
  } else {
    launch_state_kernel<BatchOf<kind, Element>>(color, buffer, source);
  }
}

/// A point of a buffer, as `At` needs it.
template <class Number, int dim_, int n_components, EntityKind kind_>
struct BufferSite {
  static constexpr int dim = dim_;
  static constexpr EntityKind kind = kind_;
  using Value = Simd<Number>;

  const Color<Number>& color;
  const PointBuffer<Number>& buffer;
  std::size_t batch_in_buffer;
  std::size_t q;

  SUMAC_FUNCTION Value& operator[](int entry) const { return buffer(batch_in_buffer, q, entry); }

  SUMAC_FUNCTION Point<dim, Value> point() const {
    if ((color.update_flags & update_quadrature_points) == 0)
      refuse(missing_flag_message(update_quadrature_points));
    Point<dim, Value> x;
    for (int d = 0; d < dim; ++d) x[d] = (*this)[buffer_entries(dim, n_components, kind).point + d];
    return x;
  }
  SUMAC_FUNCTION Tensor<Value, dim> normal() const {
    Tensor<Value, dim> n;
    for (int d = 0; d < dim; ++d) n[d] = color.normals(batch_in_color(), q, d);
    return n;
  }
  SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const {
    return inv_jacobian_at<dim>(color, batch_in_color(), q);
  }
  SUMAC_FUNCTION bool on_simplex() const { return color.simplex_table.data() != nullptr; }
  SUMAC_FUNCTION Value material() const { return color.material(batch_in_color()); }
  SUMAC_FUNCTION std::size_t batch() const { return color.first_batch + batch_in_color(); }
  SUMAC_FUNCTION std::size_t index() const { return q; }

  SUMAC_FUNCTION std::size_t batch_in_color() const {
    return buffer.batches.begin + batch_in_buffer;
  }
};

}  // namespace sumac::detail
