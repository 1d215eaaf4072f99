// Fails unless each of two libraries uses its own Kokkos.

#include <vector>

namespace Kokkos {
struct Space;
}

std::vector<int> probe_3(const Kokkos::Space* unused);
std::vector<int> probe_4(const Kokkos::Space* unused);

int main() {
  const bool are_apart =
      probe_4(nullptr) == std::vector<int>(6, 4) && probe_3(nullptr) == std::vector<int>(6, 3);
  return are_apart ? 0 : 1;
}
