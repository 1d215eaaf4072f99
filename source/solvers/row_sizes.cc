#include "row_sizes.h"

#include <cmath>

#include "../base/scramble.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

template <class Number>
void randomize(Vector<Number>& vector, std::uint64_t seed) {
  Number* x = vector.view().data();
  const std::uint64_t first = vector.index_map()->first_owned() + (seed << 48);
  for_each_entry(
      "random vector", vector.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { x[i] = noise_at(first + i); });
}

template <class Number>
void measure_rows(Vector<Number>& sizes, OperatorRef<Number> A, Vector<Number>& spare,
                  Vector<Number>& other_spare) {
  sizes.fill(0);
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    randomize(spare, seed);
    A.vmult(other_spare, spare);
    Number* size = sizes.view().data();
    const Number* product = other_spare.view().data();
    for_each_entry(
        "row sizes", sizes.view().size(),
        KOKKOS_LAMBDA(std::size_t i) { size[i] = std::fmax(size[i], std::fabs(product[i])); });
  }
}

template <class Number>
void scale_rows(Vector<Number>& dst, const Vector<Number>& src, const Vector<Number>& sizes) {
  Number* to = dst.view().data();
  const Number* from = src.view().data();
  const Number* size = sizes.view().data();
  for_each_entry(
      {"divide rows", 1}, dst.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = size[i] > 0 ? from[i] / size[i] : 0; });
}

template void randomize(Vector<float>&, std::uint64_t);
template void measure_rows(Vector<float>&, OperatorRef<float>, Vector<float>&, Vector<float>&);
template void scale_rows(Vector<float>&, const Vector<float>&, const Vector<float>&);
template void randomize(Vector<double>&, std::uint64_t);
template void measure_rows(Vector<double>&, OperatorRef<double>, Vector<double>&, Vector<double>&);
template void scale_rows(Vector<double>&, const Vector<double>&, const Vector<double>&);

}  // namespace sumac::detail
