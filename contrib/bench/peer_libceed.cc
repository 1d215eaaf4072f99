// sumac-peer-libceed times the problems of `sumac bench` with libCEED. It needs no other library,
// so that it builds on any GPU host:
//
//   c++ -std=c++17 -O2 -pthread -I../../source peer_libceed.cc $(pkg-config --cflags --libs ceed)

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <sstream>
#include <string>

#include "bench/tetrahedra.h"
#include "libceed_operator.h"

namespace {

using namespace sumac::bench;
using Extents = std::array<long, 3>;

[[noreturn]] void refuse(const std::string& cause) {
  std::fprintf(stderr,
               "%s\nUsage: sumac-peer-libceed bp1|bp3|bp5 [--degree 2,4] [--dofs 1e7]\n"
               "  [--geometry cartesian,deformed,curved] [--backend /gpu/cuda/gen] [--json]\n"
               "or: sumac-peer-libceed bp1|bp3 --import FILE [--backend /gpu/cuda/gen] [--json]\n",
               cause.c_str());
  std::exit(2);
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

long count(const Extents& n) { return n[0] * n[1] * n[2]; }

Extents nodes_of(const Extents& cells, int degree) {
  return {cells[0] * degree + 1, cells[1] * degree + 1, cells[2] * degree + 1};
}

/// Lists `value(index)` over a lexicographic grid, with a thread for each plane.
template <class Value>
auto tabulate(const Extents& n, const Value& value) {
  std::vector<decltype(value(n))> table(count(n));
  std::vector<std::future<void>> planes(n[2]);
  for (long k = 0; k < n[2]; ++k)
    planes[k] = std::async(std::launch::async, [&, k] {
      for (long j = 0; j < n[1]; ++j)
        for (long i = 0; i < n[0]; ++i) table[(k * n[1] + j) * n[0] + i] = value(Extents{i, j, k});
    });
  for (auto& plane : planes) plane.get();
  return table;
}

/// The Gauss-Lobatto nodes of the whole mesh.
std::vector<Point> positions(const Extents& cells, int degree, const std::string& geometry) {
  std::vector<double> lobatto(degree + 1);
  CeedLobattoQuadrature(degree + 1, lobatto.data(), nullptr);
  const bool trilinear = geometry == "deformed" && degree > 1;
  const bool moved = geometry != "cartesian";
  const Extents n = nodes_of(cells, 1);
  const auto vertices = trilinear ? positions(cells, 1, geometry) : std::vector<Point>();

  return tabulate(nodes_of(cells, degree), [&](const Extents& node) {
    Extents cell{};
    Point local{}, x{};
    for (int d = 0; d < 3; ++d) {
      cell[d] = std::min(node[d] / degree, cells[d] - 1);
      local[d] = (1 + lobatto[node[d] - cell[d] * degree]) / 2;
      x[d] = (cell[d] + local[d]) / cells[d];
    }
    if (!trilinear) return moved ? deform(x) : x;
    x = {};
    for (int corner = 0; corner < 8; ++corner) {
      double weight = 1;
      long vertex = 0;
      for (int d = 2; d >= 0; --d) {
        const int upper = corner >> d & 1;
        weight *= upper ? local[d] : 1 - local[d];
        vertex = vertex * n[d] + cell[d] + upper;
      }
      for (int d = 0; d < 3; ++d) x[d] += weight * vertices[vertex][d];
    }
    return x;
  });
}

/// The restriction from a vector with interlaced components to the nodes of each cell.
CeedElemRestriction restriction(Ceed ceed, const Extents& cells, int degree, int components) {
  const Extents n = nodes_of(cells, degree);
  const int p = degree + 1;
  const auto offsets = tabulate({p * p * p, cells[0] * cells[1], cells[2]}, [&](const Extents& at) {
    const long i = at[1] % cells[0] * degree + at[0] % p;
    const long j = at[1] / cells[0] * degree + at[0] / p % p;
    const long k = at[2] * degree + at[0] / (p * p);
    return static_cast<CeedInt>(components * ((k * n[1] + j) * n[0] + i));
  });
  CeedElemRestriction result = nullptr;
  CeedElemRestrictionCreate(ceed, count(cells), p * p * p, components, 1, components * count(n),
                            CEED_MEM_HOST, CEED_COPY_VALUES, offsets.data(), &result);
  return result;
}

struct Options {
  std::string problem, backend = "/gpu/cuda/gen", import_path;
  std::vector<std::string> degrees{"4"}, geometries{"curved"};
  double dofs = 2e6;
  bool json = false;

  bool is_mass() const { return problem == "bp1"; }
};

void print_row(const Options& options, int degree, const char* geometry, long n_dofs, double setup,
               const GalleryOperator::Measurement& result) {
  std::printf(options.json
                  ? "{\"problem\":\"%s\",\"degree\":%d,\"geometry\":\"%s\",\"n_dofs\":%ld,"
                    "\"gdofs_per_second\":%.6g,\"setup_seconds\":%.6g,\"checksum\":%.17g}\n"
                  : "%s degree %d %s: %ld DoFs, %.4g GDoF/s, set-up %.3g s, checksum %.12g\n",
              options.problem.c_str(), degree, geometry, n_dofs, 1e-9 * n_dofs / result.seconds,
              setup, result.checksum);
  std::fflush(stdout);
}

void check_offsets(const Options& options, long n_points, long n_coordinates) {
  const long n_entries = n_points * GalleryOperator::entries_per_point(options.is_mass());
  if (std::max(n_entries, n_coordinates) > INT_MAX)
    refuse("This size passes libCEED's 32-bit offsets. Take fewer cells.");
}

/// All geometries share one operator, so that its kernels are compiled once.
void measure_box(Ceed ceed, const Options& options, int degree) {
  const Box box = box_for(degree, options.dofs);
  const Extents cells{box.n_cells(0), box.n_cells(1), box.n_cells(2)};
  const Extents n = nodes_of(cells, degree);
  const bool collocated = options.problem == "bp5";
  const int q = degree + (collocated ? 1 : 2), geometry_degree = curved_degree(degree);
  check_offsets(options, count(cells) * q * q * q, 3 * count(nodes_of(cells, geometry_degree)));

  const auto space = [&](int p, int components) {
    CeedSpace result{restriction(ceed, cells, p, components)};
    CeedBasisCreateTensorH1Lagrange(ceed, 3, components, p + 1, q,
                                    collocated ? CEED_GAUSS_LOBATTO : CEED_GAUSS, &result.basis);
    return result;
  };
  double start = now();
  GalleryOperator A(ceed, options.is_mass(), space(degree, 1), space(geometry_degree, 3));
  const double shared_setup = now() - start;

  for (const std::string& geometry : options.geometries) {
    std::vector<Point> x = positions(cells, geometry_degree, geometry);
    start = now();
    A.set_coordinates(x[0].data());
    const double setup = shared_setup + now() - start;
    if (degree != geometry_degree) x = positions(cells, degree, geometry);
    auto u =
        tabulate(n, [&](const Extents& i) { return field(x[(i[2] * n[1] + i[1]) * n[0] + i[0]]); });
    print_row(options, degree, geometry.c_str(), count(n), setup, A.measure(std::move(u)));
  }
}

void measure_tetrahedra(Ceed ceed, const Options& options) {
  std::ifstream file(options.import_path, std::ios::binary);
  std::optional<Tetrahedra> mesh = Tetrahedra::read(file);
  if (!mesh) refuse(options.import_path + " is not a whole file from `sumac bench --export`.");
  const long n_cells = mesh->n_cells(), n_points = mesh->weights.size(), n_dofs = mesh->u.size();
  check_offsets(options, n_cells * n_points, mesh->coordinates.size());

  const auto space = [&](const ShapeTable& shapes, int components, long size,
                         const std::vector<CeedInt>& offsets) {
    CeedSpace result;
    CeedElemRestrictionCreate(ceed, n_cells, mesh->n_nodes(shapes), components, 1, size,
                              CEED_MEM_HOST, CEED_COPY_VALUES, offsets.data(), &result.restriction);
    CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, components, mesh->n_nodes(shapes), n_points,
                      shapes.values.data(), shapes.gradients.data(), mesh->points.data(),
                      mesh->weights.data(), &result.basis);
    return result;
  };
  // Each cell has coordinates of its own.
  std::vector<CeedInt> x_offsets(mesh->coordinates.size() / 3);
  for (std::size_t node = 0; node < x_offsets.size(); ++node) x_offsets[node] = 3 * node;

  const double start = now();
  GalleryOperator A(ceed, options.is_mass(), space(mesh->element, 1, n_dofs, mesh->cell_dofs),
                    space(mesh->mapping, 3, mesh->coordinates.size(), x_offsets));
  A.set_coordinates(mesh->coordinates.data());
  const double setup = now() - start;
  print_row(options, mesh->degree(), "tetrahedra", n_dofs, setup, A.measure(std::move(mesh->u)));
}

std::vector<std::string> choices(const std::string& list, const std::vector<std::string>& allowed) {
  std::vector<std::string> items;
  std::istringstream stream(list + ",");
  for (std::string item; std::getline(stream, item, ',');) {
    if (std::find(allowed.begin(), allowed.end(), item) == allowed.end())
      refuse("\"" + item + "\" is not among the choices.");
    items.push_back(item);
  }
  return items;
}

Options parse(int argc, char** argv) {
  Options options;
  bool describes_box = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const auto value = [&] {
      if (++i == argc) refuse(word + " needs a value.");
      return argv[i];
    };
    describes_box |=
        word == "bp5" || word == "--degree" || word == "--geometry" || word == "--dofs";
    if (word == "bp1" || word == "bp3" || word == "bp5") {
      options.problem = word;
    } else if (word == "--degree") {
      options.degrees = choices(value(), {"1", "2", "3", "4", "5", "6", "7", "8"});
    } else if (word == "--geometry") {
      options.geometries = choices(value(), {"cartesian", "deformed", "curved"});
    } else if (word == "--dofs") {
      char* end = nullptr;
      options.dofs = std::strtod(value(), &end);
      if (*end != '\0' || !(options.dofs >= 1 && options.dofs <= 2e9))
        refuse("--dofs must be from 1 to 2e9.");
    } else if (word == "--backend") {
      options.backend = value();
    } else if (word == "--import") {
      options.import_path = value();
    } else if (word == "--json") {
      options.json = true;
    } else {
      refuse("Unknown argument \"" + word + "\".");
    }
  }
  if (options.problem.empty()) refuse("Name a problem.");
  if (describes_box && !options.import_path.empty())
    refuse("--import goes with bp1 or bp3, and its file has the mesh and the degree.");
  return options;
}

}  // namespace

int main(int argc, char** argv) {
  const Options options = parse(argc, argv);
  Ceed ceed = nullptr;
  CeedInit(options.backend.c_str(), &ceed);
  if (options.import_path.empty())
    for (const std::string& degree : options.degrees) measure_box(ceed, options, std::stoi(degree));
  else
    measure_tetrahedra(ceed, options);
  CeedDestroy(&ceed);
}
