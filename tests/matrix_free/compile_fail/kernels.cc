// Each macro makes one mistake, which the compiler must explain.

#include <functional>
#include <vector>

#include "sumac/matrix_free/matrix_free.h"

struct Kernel {
#if defined(HOLDS_STD_VECTOR)
  std::vector<double> member;
#elif defined(HOLDS_STD_FUNCTION)
  std::function<double(double)> member;
#elif defined(HOLDS_SUMAC_VECTOR)
  sumac::Vector<double> member;
#else
  double member = 0;
#endif

  template <class Cell, class Source, class Target>
#ifdef WRITES_MEMBER
  SUMAC_FUNCTION void operator()(const Cell&, Source, Target) {
    member += 1;
  }
#else
  SUMAC_FUNCTION void operator()(const Cell&, Source, Target) const {
  }
#endif
};

#ifdef TOO_FEW_POINTS
using Element = sumac::Element<2, 2, 1, 2>;
#elif defined(KERNEL_ON_ANY_ELEMENT)
using Element = sumac::AnyElement<2>;
#else
using Element = sumac::Element<2, 2>;
#endif

void run(const sumac::MatrixFree<Element>& matrix_free, sumac::Vector<double>& dst) {
#ifdef TABULATES_IN_TIME
  matrix_free.tabulate([](const sumac::Point<2>& x, double time) { return x[0] * time; });
#endif
  matrix_free.cell_loop(Kernel{}, matrix_free.create_vector(), dst);
}
