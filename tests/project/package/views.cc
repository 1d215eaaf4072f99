#include <sumac/base/kokkos.h>

std::size_t n_entries(const Kokkos::View<double*>& view) { return view.size(); }

extern "C" int versioned() { return 1; }
