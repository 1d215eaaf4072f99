#include "jacobian.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness.h"
#include "jacobian_laws.h"
#include "sumac/fields/interpolate.h"
#include "sumac/operators/operator.h"
#include "sumac/physics/jacobian.h"

namespace sumac::bench {
namespace {

constexpr int degree = 3;

struct JacobianOptions {
  std::vector<std::string> laws{"poisson", "neo-hookean", "general"};
  std::vector<std::string> geometries{"cartesian", "deformed", "curved"};
  double dofs = 2e6;
  bool json = false;
};

/// The state at which the laws are linearized. It is small enough to be a displacement.
template <int n_components>
Tensor<double, n_components> state(const sumac::Point<3>& x) {
  Tensor<double, n_components> u;
  for (int c = 0; c < n_components; ++c)
    u[c] = 0.02 * field({x[c], x[(c + 1) % 3], x[(c + 2) % 3]});
  return u;
}

void compare(Operator<double>& derived, const Operator<double>& by_hand, const Vector<double>& src,
             nlohmann::ordered_json& row) {
  Vector<double> dst(src.index_map());
  Vector<double> expected(src.index_map());
  // Taking turns keeps a slow spell of the machine from hitting only one of the two.
  double seconds = HUGE_VAL;
  double hand_seconds = HUGE_VAL;
  for (int turn = 0; turn < 3; ++turn) {
    seconds = std::min(seconds, median_seconds([&] { derived.vmult(dst, src); }));
    hand_seconds = std::min(hand_seconds, median_seconds([&] { by_hand.vmult(expected, src); }));
  }
  dst.add(-1, expected);
  const double difference = dst.l2_norm() / expected.l2_norm();
  if (!(difference < 1e-10))
    throw Error(fmt::format("The two Jacobians differ by {:g}, relative.", difference));

  const Stopwatch linearization;
  derived.update();
  row["linearize_seconds"] = linearization.seconds();
  row["derived_seconds"] = seconds;
  row["hand_written_seconds"] = hand_seconds;
  row["ratio"] = seconds / hand_seconds;
  row["difference"] = difference;
}

template <class Law>
void measure(const std::string& geometry, double dofs, nlohmann::ordered_json& row) {
  constexpr int n_components = Law::n_components;
  const auto mesh = box_mesh(box_for(degree, dofs / n_components), geometry, degree);
  const FunctionSpace<3> space(mesh, degree, n_components);
  const MatrixFree<Element<3, degree, n_components>> matrix_free(
      space, {update_gradients | update_JxW_values});
  auto u = matrix_free.create_vector();
  interpolate(space, state<n_components>, u);

  Operator derived(matrix_free, jacobian(physics(Law{}), u));
  const auto stored = matrix_free.create_point_data(Law::n_stored);
  matrix_free.for_each(typename Law::Store{}, u, stored);
  const Operator by_hand(matrix_free, cell_term(typename Law::Apply{}, stored));
  row["n_dofs"] = space.n_dofs();
  compare(derived, by_hand, u, row);
  const double bytes = mpi::sum(space.communicator(), static_cast<double>(derived.bytes()));
  row["bytes_per_dof"] = bytes / static_cast<double>(space.n_dofs());
}

void run(const JacobianOptions& options) {
  for (const auto& law : options.laws)
    for (const auto& geometry : options.geometries) {
      nlohmann::ordered_json row{{"law", law}, {"degree", degree}, {"geometry", geometry}};
      if (law == "poisson")
        measure<NonlinearPoisson>(geometry, options.dofs, row);
      else if (law == "neo-hookean")
        measure<NeoHookean>(geometry, options.dofs, row);
      else
        measure<GeneralLaw>(geometry, options.dofs, row);
      print_row(row, options.json);
    }
}

}  // namespace

void add_jacobian_command(CLI::App& bench) {
  const auto options = std::make_shared<JacobianOptions>();
  CLI::App& command =
      *bench.add_subcommand("jacobian", "Apply derived and hand-written Jacobians, at degree 3");
  command.option_defaults()->always_capture_default()->delimiter(',');
  command.add_option("--law", options->laws, "One or more")->check(CLI::IsMember(options->laws));
  command.add_option("--geometry", options->geometries, "One or more")
      ->check(CLI::IsMember(options->geometries));
  command.add_option("--dofs", options->dofs, "The size to come near, from 1 to 2e9");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([=] {
    if (!(options->dofs >= 1 && options->dofs <= 2e9))
      throw CLI::ValidationError("--dofs", "must be from 1 to 2e9");
    run(*options);
  });
}

}  // namespace sumac::bench
