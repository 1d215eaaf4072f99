// The manual quotes these lines on laws for discontinuous spaces, and on advection.

#include <sumac/physics/advection.h>
#include <sumac/physics/residual.h>

namespace snippets {

struct Burgers {
  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& /*at*/) const {
    return sumac::Tensor<U, 2>{-u * u / 2, 0};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const auto mean = -(u_inner * u_inner + u_outer * u_outer) / 4 * at.normal()[0];
    const auto speed = max(abs(u_inner), abs(u_outer)) * abs(at.normal()[0]);
    return mean - speed / 2 * (u_inner - u_outer);
  }
};

using Plane = sumac::MatrixFree<sumac::DiscontinuousElement<2, 1>>;

sumac::Residual<double> burgers(const Plane& matrix_free) {
  return sumac::Residual(matrix_free, sumac::physics(Burgers{}));
}

void advect(const Plane& matrix_free, sumac::Vector<double>& r, const sumac::Vector<double>& u) {
  const sumac::Tensor<double, 2> wind{1, 0.5};
  const sumac::Operator A(matrix_free, sumac::upwind_advection(wind));
  const auto b = sumac::load_vector(matrix_free, sumac::upwind_inflow(wind, 20.0));
  A.vmult(r, u);
  r.add(-1, b);
}

}  // namespace snippets
