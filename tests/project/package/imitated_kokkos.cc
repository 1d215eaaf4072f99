// One symbol of each kind that two versions of Kokkos share, each of which tells its VERSION.

#include <vector>

namespace Kokkos {

int variable = VERSION;

int function() { return VERSION; }

struct Space {
  int member() const { return VERSION; }
  virtual int overridable() const { return VERSION; }
  static int local_static() {
    static const int value = function();
    return value;
  }
};

struct Record {
  int version = VERSION;
};

}  // namespace Kokkos

/// The argument puts "Kokkos" into the function's symbol, as a View would.
std::vector<int> PROBE(const Kokkos::Space* /*unused*/) {
  const Kokkos::Space space;
  const Kokkos::Space& by_table = space;
  return {Kokkos::variable,
          Kokkos::function(),
          space.member(),
          by_table.overridable(),
          Kokkos::Space::local_static(),
          std::vector<Kokkos::Record>(1)[0].version};
}

extern "C" int versioned() { return 1; }
