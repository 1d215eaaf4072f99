#pragma once

#include "sumac/io/detail/checkpoint_content.h"
#include "sumac/space/mixed_space.h"

namespace sumac {

/// Something to save or to load, under a name. An item refers to its object, so one list serves for
/// saving and loading. It keeps a copy of a temporary. A temporary or a constant can only be saved.
class CheckpointItem {
 public:
  /// A `Vector` on a space.
  template <int dim, class V, class Number = typename std::decay_t<V>::value_type>
  CheckpointItem(std::string name, const FunctionSpace<dim>& space, V&& vector)
      : name_(std::move(name)),
        content_(share(detail::FieldContent<Number>{
            space.arrays(), detail::Binding<Vector<Number>>(std::forward<V>(vector))})) {}
  template <int dim, class V, class Number = typename std::decay_t<V>::value_type>
  CheckpointItem(std::string name, const MixedSpace<dim>& space, V&& vector)
      : name_(std::move(name)),
        content_(share(detail::FieldContent<Number>{
            space.arrays(), detail::Binding<Vector<Number>>(std::forward<V>(vector))})) {}

  /// The state of a `TimeStepper` or a `NonlinearProblem`, whose solution lies in `space`. Saving
  /// renews its preconditioner, as loading does.
  template <int dim, class Solver, class = decltype(std::declval<Solver&>().save_state())>
  CheckpointItem(std::string name, const FunctionSpace<dim>& space, Solver& solver)
      : name_(std::move(name)),
        content_(share(detail::SolverContent::of(space.arrays(), solver))) {}
  template <int dim, class Solver, class = decltype(std::declval<Solver&>().save_state())>
  CheckpointItem(std::string name, const MixedSpace<dim>& space, Solver& solver)
      : name_(std::move(name)),
        content_(share(detail::SolverContent::of(space.arrays(), solver))) {}

  /// The `PointData` of a `MatrixFree`, a `Boundary` or `InteriorFaces`.
  template <class Number>
  CheckpointItem(std::string name, const PointData<Number>& data)
      : name_(std::move(name)), content_(share(detail::Binding<PointData<Number>>(data))) {}
  template <class Number>
  CheckpointItem(std::string name, PointData<Number>&& data)
      : name_(std::move(name)),
        content_(share(detail::Binding<PointData<Number>>(std::move(data)))) {}

  /// A number, a `std::vector<double>` or a `std::string`. Rank 0's is saved, and all ranks load
  /// it.
  template <class Value, class T = std::decay_t<Value>,
            class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, std::string> ||
                                     std::is_same_v<T, std::vector<double>>>>
  CheckpointItem(std::string name, Value&& value)
      : name_(std::move(name)),
        content_(share(
            std::conditional_t<std::is_arithmetic_v<T>, detail::NumberContent, detail::Binding<T>>(
                detail::Binding<T>(std::forward<Value>(value))))) {}

  /// \cond INTERNAL
  const std::string& name() const { return name_; }
  const detail::CheckpointContent& content() const { return *content_; }
  /// \endcond

 private:
  template <class Content>
  static std::shared_ptr<const detail::CheckpointContent> share(Content content) {
    return std::make_shared<const detail::CheckpointContent>(std::move(content));
  }

  std::string name_;
  // Copies of an item share it, since GCC 14 warns wrongly where a program copies the variant.
  std::shared_ptr<const detail::CheckpointContent> content_;
};

}  // namespace sumac
