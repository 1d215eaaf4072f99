#include "run/nodal_values.h"

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// A function for each component, or a constant where it has no code.
template <int n_components>
struct PatchValues {
  FormulaFunction functions[3];
  double constants[3];

  template <int dim>
  SUMAC_FUNCTION Tensor<double, n_components> operator()(const Point<dim>& x, double time) const {
    Tensor<double, n_components> values;
    for (int c = 0; c < n_components; ++c)
      values[c] = functions[c].code ? functions[c](x, time) : constants[c];
    return values;
  }
};

/// Where no component has a function, the library needs no coordinates.
void add_patch(DirichletData& data, const Equation& equation, const Patch& patch,
               const std::array<FormulaFunction, 3>& functions, const Point<3>& constants) {
  std::vector<int> components;
  for (int c = 0; c < equation.layout.n_components; ++c)
    if (!patch.input->is_free[c]) components.push_back(c);
  if (components.empty()) return;
  std::visit(
      [&](const auto& cells) {
        constexpr int n = ElementOf<decltype(cells)>::n_components;
        if (functions[0].code || functions[1].code || functions[2].code) {
          const PatchValues<n> values{{functions[0], functions[1], functions[2]},
                                      {constants[0], constants[1], constants[2]}};
          return data.add(cells.space(), patch.where, values, components);
        }
        Tensor<double, n> values;
        std::copy_n(constants.entries, n, values.entries);
        data.add(cells.space(), patch.where, values, components);
      },
      equation.cells);
}

}  // namespace

Vector<double> nodal_values(const Equation& equation, const Formulas& formulas,
                            const std::string& stem, double time) {
  std::vector<Formula> components(equation.layout.n_components);
  bool is_zero = true;
  for (int c = 0; c < equation.layout.n_components; ++c) {
    const auto found = formulas.find(equation.layout.problem.key(stem, c));
    if (found != formulas.end()) components[c] = found->second;
    is_zero &= components[c].expression.is_zero();
  }
  Vector<double> u(equation.index_map());
  if (!is_zero)
    std::visit([&](const auto& space) { interpolate_formulas(space, components, time, u); },
               equation.space);
  return u;
}

DirichletData marker_of(const Equation& equation, const Patch& patch) {
  DirichletData marker;
  add_patch(marker, equation, patch, {}, {1, 1, 1});
  return marker;
}

BoundaryValues::BoundaryValues(const Equation& equation) {
  for (const Patch& patch : equation.layout.patches)
    if (patch.input->is_dirichlet) add(equation, patch);
}

BoundaryValues::BoundaryValues(const Equation& equation, const Patch& patch)
    : must_be_finite_(false) {
  add(equation, patch);
}

void BoundaryValues::add(const Equation& equation, const Patch& patch) {
  const LogEvent event("Dirichlet values");
  const Layout& layout = equation.layout;
  std::array<FormulaFunction, 3> functions{};
  Point<3> constants{};
  for (int c = 0; c < layout.n_components; ++c) {
    const auto found = patch.input->data.find(layout.problem.key("value", c));
    if (found == patch.input->data.end()) continue;
    const Expression& expression = found->second.expression;
    if (expression.is_constant() && std::isfinite(expression()))
      constants[c] = expression();
    else
      functions[c] = formulas_.emplace_back(found->second, layout.dim).function();
    uses_time_ |= expression.uses(variable_t);
  }
  add_patch(uses_time_ ? changing_ : fixed_, equation, patch, functions, constants);
}

void BoundaryValues::apply(double time, Vector<double>& state) const {
  const LogEvent event("Dirichlet values");
  Vector<double>& u = state.block(0);
  fixed_.apply(time, u);
  changing_.apply(time, u);
  refuse_fault(u);
}

void BoundaryValues::update(double time, Vector<double>& state) const {
  if (!uses_time_) return;
  const LogEvent event("Dirichlet values");
  changing_.apply(time, state.block(0));
  refuse_fault(state.block(0));
}

/// A value that a later patch has replaced does no harm.
void BoundaryValues::refuse_fault(const Vector<double>& u) const {
  if (!must_be_finite_ || std::isfinite(u.max_norm())) return;
  mpi::fail_together(u.index_map()->communicator(), [&] {
    for (auto formula = formulas_.rbegin(); formula != formulas_.rend(); ++formula)
      formula->refuse_fault();
  });
}

}  // namespace sumac::cli
