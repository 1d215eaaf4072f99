#pragma once

// What a problem file says, checked as far as that can be done without the mesh.

#include <map>
#include <optional>

#include "expression/expression.h"
#include "problem/ini.h"
#include "sumac/io/vtu_options.h"
#include "sumac/mesh/simplices.h"

namespace sumac::cli {

/// An expression that knows where it was written.
struct Formula {
  Expression expression;
  Setting setting;

  /// Refuses its value at a point, which ought to be as `demand` says.
  [[noreturn]] void refuse_at(int dim, const Variables& at, const std::string& demand) const;
};

/// The formulas of a section, by their keys.
using Formulas = std::map<std::string, Formula>;

/// The entries of a list, such as the coordinates of a point.
struct Numbers {
  std::vector<double> values;
  Setting setting;

  /// Refuses any other number of entries.
  void require_size(int dim) const;
};

struct MeshInput {
  enum Shape { from_file, box, ball };
  Shape shape = from_file;
  /// The key that names the file or the shape.
  Setting source;
  /// The dimension of a shape, or zero for a file.
  int dim = 0;
  int refinements = 0;
  Simplices simplices = Simplices::split;
  std::optional<Numbers> lower, upper, cells;
  /// The boundary sections with `type = periodic`.
  std::vector<Section> periodic_sides;
};

struct MaterialInput {
  Section section;
  Formulas data;
};

struct BoundaryInput {
  Section section;
  bool is_dirichlet = false;
  /// Whether `value` acts against the normal.
  bool is_pressure = false;
  bool is_outflow = false;
  Formulas data;
  /// The components that a Dirichlet condition leaves free.
  std::array<bool, 3> is_free{};
};

struct SolverInput {
  enum Method { automatic, cg, gmres, direct };
  enum Preconditioner { multigrid, jacobi, none };
  Method method = automatic;
  Preconditioner preconditioner = multigrid;
  /// Whether a factorization may replace multigrid where that is slow.
  bool may_factorize = false;
  double tolerance = 1e-10;
  int max_iterations = 10000;
  int max_newton_iterations = 50;
  int restart = 50;
  int smoother_degree = 4;
};

struct TimeInput {
  /// The scheme's position in `TimeScheme`.
  int scheme = 0;
  double start = 0, end = 0, step = 0, theta = 0.5, spectral_radius = 0.9, tolerance = 0;
  std::optional<double> absolute_tolerance;
  Setting step_setting;
};

struct EigenInput {
  int count = 0;
  Setting count_setting;
  /// The columns of the grid of ranks.
  int n_columns = 1;
};

struct AdaptivityInput {
  int cycles = 0;
  bool is_uniform = false;
  double fraction = 0.5;
  Setting cycles_setting;

  bool refines_locally() const { return cycles > 0 && !is_uniform; }
};

/// Evenly spaced points, whose values go into a CSV file.
struct LineInput {
  Section section;
  Numbers from, to;
  int n_points = 101;
  Setting file;
};

struct OutputInput {
  std::optional<Setting> filename, report, history;
  int every = 1;
  VtuOptions vtu;
  Formulas exact;
  std::vector<Numbers> probes;
  std::vector<LineInput> lines;
};

struct CheckpointInput {
  std::optional<Setting> file, resume;
  /// The steps between two checkpoints, or the cycles of a steady problem. Zero if none is given.
  int every = 0;

  bool is_used() const { return file || resume; }
};

struct Problem {
  std::string path;
  MeshInput mesh;
  int degree = 2;
  Section element_section;
  bool is_elasticity = false;
  bool is_plane_stress = false;
  /// Stokes flow, or with `has_convection` Navier-Stokes flow.
  bool is_flow = false;
  bool has_convection = false;
  /// Whether a pressure is unknown besides u, as in a flow and in mixed elasticity.
  bool has_pressure = false;
  Section equation_section;
  Formulas equation;
  std::vector<MaterialInput> materials;
  std::vector<BoundaryInput> boundaries;
  /// The state and the velocity at the start of time. Newton's guess has the key "initial" too.
  Formulas initial;
  SolverInput solver;
  std::optional<TimeInput> time;
  std::optional<EigenInput> eigen;
  AdaptivityInput adaptivity;
  OutputInput output;
  CheckpointInput checkpoint;

  /// Whether u is a displacement or a velocity.
  bool is_vector() const { return is_elasticity || is_flow; }

  /// GMRES stalls on a flow at a high Reynolds number if it restarts early.
  int default_restart() const { return has_convection ? 250 : SolverInput().restart; }

  /// "source" for a scalar, and "source_x" and so on for a vector.
  std::string key(const std::string& stem, int component) const {
    return is_vector() ? stem + '_' + "xyz"[component] : stem;
  }
};

/// `degrees` are those that the command is built for.
Problem read_problem(const std::vector<Section>& sections, const std::string& path,
                     const std::vector<int>& degrees, int n_ranks);

/// Refuses the keys that have no meaning in `dim` dimensions.
void check_dimension(const Problem& problem, int dim);

/// Refuses what only quadrilaterals and hexahedra can do.
void check_simplices(const Problem& problem);

}  // namespace sumac::cli
