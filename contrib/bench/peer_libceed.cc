// sumac-peer-libceed times the problems of `sumac bench` with libCEED. It needs nothing else, so
// that it builds on any GPU host, and therefore restates the mesh, field and timing of
// source/bench/box.h:
//
//   c++ -std=c++17 -O2 -pthread peer_libceed.cc $(pkg-config --cflags --libs ceed)
//
// libCEED's default error handler aborts with a message, so no return code is checked.

#include <ceed.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Point = std::array<double, 3>;
using Extents = std::array<long, 3>;

[[noreturn]] void refuse(const std::string& cause) {
  std::fprintf(stderr,
               "%s\nUsage: sumac-peer-libceed bp1|bp3|bp5 [--degree 2,4] [--dofs 1e7]\n"
               "  [--geometry cartesian,deformed,curved] [--backend /gpu/cuda/gen] [--json]\n",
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

Extents cells_for(int degree, double dofs) {
  long step = 1;
  while (std::pow(12 * step * degree + 1, 3) <= dofs) step *= 2;
  Extents cells{step, step, step}, next = cells;
  for (int d = 0;; ++d, cells = next) {
    next[d % 3] += step;
    if (count(nodes_of(cells, degree)) + count(nodes_of(next, degree)) >= 2 * dofs) return cells;
  }
}

Point deform(double x, double y, double z) {
  const auto shift = [](double a, double b, double c) {
    return 0.2 * std::sin(0.35 + 0.4 * a + 0.8 * b + 1.2 * c);
  };
  return {x + shift(x, y, z), y + shift(y, z, x), z + shift(z, x, y)};
}

double field(const Point& x) {
  return std::sin(3 * x[0] + 1) * std::cos(2 * x[1]) * std::exp(x[2]);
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
    if (!trilinear) return moved ? deform(x[0], x[1], x[2]) : x;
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

/// From a vector with interlaced components to the nodes of each cell.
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

CeedOperator gallery_operator(Ceed ceed, const char* name) {
  CeedQFunction point_function = nullptr;
  CeedQFunctionCreateInteriorByName(ceed, name, &point_function);
  CeedOperator result = nullptr;
  CeedOperatorCreate(ceed, point_function, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &result);
  CeedQFunctionDestroy(&point_function);
  return result;
}

/// One problem at one degree. All geometries share it, so that its kernels are compiled once.
class Benchmark {
 public:
  Benchmark(Ceed ceed, const std::string& problem, int degree, const Extents& cells)
      : degree_(degree), geometry_degree_(std::max(degree, 2)), cells_(cells) {
    const bool mass = problem == "bp1", collocated = problem == "bp5";
    const int q = degree + (collocated ? 1 : 2), entries = mass ? 1 : 6;
    const long data_size = count(cells) * q * q * q * entries;
    if (std::max(data_size, 3 * count(nodes_of(cells, geometry_degree_))) > INT_MAX)
      refuse("This size passes libCEED's 32-bit offsets. Lower --dofs.");

    const CeedQuadMode points = collocated ? CEED_GAUSS_LOBATTO : CEED_GAUSS;
    CeedBasis u_basis = nullptr, x_basis = nullptr;
    CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, degree + 1, q, points, &u_basis);
    CeedBasisCreateTensorH1Lagrange(ceed, 3, 3, geometry_degree_ + 1, q, points, &x_basis);
    CeedElemRestriction u_map = restriction(ceed, cells, degree, 1);
    CeedElemRestriction x_map = restriction(ceed, cells, geometry_degree_, 3);
    CeedElemRestriction data_map = nullptr;
    CeedElemRestrictionCreateStrided(ceed, count(cells), q * q * q, entries, data_size,
                                     CEED_STRIDES_BACKEND, &data_map);
    CeedElemRestrictionCreateVector(x_map, &x_, nullptr);
    CeedElemRestrictionCreateVector(data_map, &data_, nullptr);
    CeedElemRestrictionCreateVector(u_map, &src_, nullptr);
    CeedElemRestrictionCreateVector(u_map, &dst_, nullptr);
    CeedVectorCreate(ceed, 1, &token_);
    CeedGetPreferredMemType(ceed, &memory_);

    build_ = gallery_operator(ceed, mass ? "Mass3DBuild" : "Poisson3DBuild");
    CeedOperatorSetField(build_, "dx", x_map, x_basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(build_, "weights", CEED_ELEMRESTRICTION_NONE, x_basis, CEED_VECTOR_NONE);
    CeedOperatorSetField(build_, "qdata", data_map, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
    apply_ = gallery_operator(ceed, mass ? "MassApply" : "Poisson3DApply");
    CeedOperatorSetField(apply_, mass ? "u" : "du", u_map, u_basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(apply_, "qdata", data_map, CEED_BASIS_NONE, data_);
    CeedOperatorSetField(apply_, mass ? "v" : "dv", u_map, u_basis, CEED_VECTOR_ACTIVE);

    for (CeedBasis basis : {u_basis, x_basis}) CeedBasisDestroy(&basis);
    for (CeedElemRestriction map : {u_map, x_map, data_map}) CeedElemRestrictionDestroy(&map);
  }

  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;

  ~Benchmark() {
    for (CeedOperator op : {build_, apply_}) CeedOperatorDestroy(&op);
    for (CeedVector vector : {x_, data_, src_, dst_, token_}) CeedVectorDestroy(&vector);
  }

  /// Returns the seconds from the finished mesh to the finished point data.
  double set_geometry(const std::string& geometry) {
    std::vector<Point> x = positions(cells_, geometry_degree_, geometry);
    const double start = now();
    CeedVectorSetArray(x_, CEED_MEM_HOST, CEED_COPY_VALUES, x[0].data());
    CeedOperatorApply(build_, x_, data_, CEED_REQUEST_IMMEDIATE);
    synchronize();
    const double seconds = now() - start;

    if (degree_ != geometry_degree_) x = positions(cells_, degree_, geometry);
    const Extents n = nodes_of(cells_, degree_);
    u_ =
        tabulate(n, [&](const Extents& i) { return field(x[(i[2] * n[1] + i[1]) * n[0] + i[0]]); });
    CeedVectorSetArray(src_, CEED_MEM_HOST, CEED_COPY_VALUES, u_.data());
    return seconds;
  }

  double median_seconds() {
    seconds_per_apply(1);
    const int repeats = std::ceil(0.02 / std::max(seconds_per_apply(2), 1e-7));
    std::array<double, 7> times{};
    std::generate(times.begin(), times.end(), [&] { return seconds_per_apply(repeats); });
    std::nth_element(times.begin(), times.begin() + 3, times.end());
    return times[3];
  }

  double checksum() {
    const double* v = nullptr;
    CeedVectorGetArrayRead(dst_, CEED_MEM_HOST, &v);
    const double sum = std::inner_product(u_.begin(), u_.end(), v, 0.0L);
    CeedVectorRestoreArrayRead(dst_, &v);
    return sum;
  }

 private:
  double seconds_per_apply(int repeats) {
    const double start = now();
    for (int r = 0; r < repeats; ++r) CeedOperatorApply(apply_, src_, dst_, CEED_REQUEST_IMMEDIATE);
    synchronize();
    return (now() - start) / repeats;
  }

  /// libCEED has no fence, but a copy to the host waits for all work before it.
  void synchronize() {
    double* on_device = nullptr;
    CeedVectorGetArrayWrite(token_, memory_, &on_device);
    CeedVectorRestoreArray(token_, &on_device);
    CeedVectorSyncArray(token_, CEED_MEM_HOST);
  }

  int degree_, geometry_degree_;
  Extents cells_;
  CeedMemType memory_ = CEED_MEM_HOST;
  CeedOperator build_ = nullptr, apply_ = nullptr;
  CeedVector x_ = nullptr, data_ = nullptr, src_ = nullptr, dst_ = nullptr, token_ = nullptr;
  std::vector<double> u_;
};

struct Options {
  std::string problem, backend = "/gpu/cuda/gen";
  std::vector<std::string> degrees{"4"}, geometries{"curved"};
  double dofs = 2e6;
  bool json = false;
};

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
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const auto value = [&] {
      if (++i == argc) refuse(word + " needs a value.");
      return argv[i];
    };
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
    } else if (word == "--json") {
      options.json = true;
    } else {
      refuse("Unknown argument \"" + word + "\".");
    }
  }
  if (options.problem.empty()) refuse("Name a problem.");
  return options;
}

}  // namespace

int main(int argc, char** argv) {
  const Options options = parse(argc, argv);
  Ceed ceed = nullptr;
  CeedInit(options.backend.c_str(), &ceed);
  for (const std::string& degree_name : options.degrees) {
    const int degree = std::stoi(degree_name);
    const Extents cells = cells_for(degree, options.dofs);
    const long n_dofs = count(nodes_of(cells, degree));
    const double start = now();
    Benchmark benchmark(ceed, options.problem, degree, cells);
    const double shared_setup = now() - start;
    for (const std::string& geometry : options.geometries) {
      const double setup = shared_setup + benchmark.set_geometry(geometry);
      const double rate = 1e-9 * n_dofs / benchmark.median_seconds();
      std::printf(options.json
                      ? "{\"problem\":\"%s\",\"degree\":%d,\"geometry\":\"%s\",\"n_dofs\":%ld,"
                        "\"gdofs_per_second\":%.6g,\"setup_seconds\":%.6g,\"checksum\":%.17g}\n"
                      : "%s degree %d %s: %ld DoFs, %.4g GDoF/s, set-up %.3g s, checksum %.12g\n",
                  options.problem.c_str(), degree, geometry.c_str(), n_dofs, rate, setup,
                  benchmark.checksum());
      std::fflush(stdout);
    }
  }
  CeedDestroy(&ceed);
}
