#include "sumac/base/dual.h"

#include "sumac/base/tensor.h"
#include "support/testing.h"

namespace sumac {
namespace {

/// Compares a plain and a SIMD dual number with a central difference.
template <class Function>
void expect_derivative(const char* name, const Function& f, double x = 0.6) {
  SCOPED_TRACE(name);
  constexpr double h = 1e-5;
  const auto value = [&](double at) { return f(Simd<double>(at))[0]; };
  const double slope = (value(x + h) - value(x - h)) / (2 * h);

  const Dual<double> plain = f(Dual<double>(x, 2));
  EXPECT_NEAR(plain.value, value(x), 1e-14);
  EXPECT_NEAR(plain.derivative, 2 * slope, 1e-7);
  const Dual<Simd<float>> packed = f(Dual<Simd<float>>(x, 2));
  EXPECT_NEAR(packed.derivative[Simd<float>::width - 1], 2 * slope, 1e-4);
}

#define EXPECT_DERIVATIVE(expression) \
  expect_derivative(#expression, [](auto x) { return expression; })

TEST(Dual, DifferentiatesArithmeticWithLiterals) {
  EXPECT_DERIVATIVE(-x * x + 2 * x - x * 0.5 + (1 - x) / (x + 3) + 2 / x - x / 4);
  EXPECT_DERIVATIVE((((x += 1) *= x) -= 0.5) /= 2);
}

// The conversions that explain mistakes must not compete with those from plain numbers.
TEST(Dual, MixesWithPlainNumbersOfEachType) {
  expect_derivative("a plain condition", [flag = true](auto x) { return flag ? x * x : 0.0; });
  EXPECT_DERIVATIVE(x * 2U + 1.5F / x - 2.0L * x + pow(x, 2L) + atan2(1.0F, x));
  static_assert(!std::is_convertible_v<Simd<double>, double>);
  static_assert(!std::is_convertible_v<Mask<double>, bool>);
  static_assert(!std::is_constructible_v<double, Dual<double>>);
}

TEST(Dual, DifferentiatesEachFunction) {
  EXPECT_DERIVATIVE(abs(x) + 3 * abs(x - 1));
  EXPECT_DERIVATIVE(sqrt(x) * cbrt(x + 1));
  EXPECT_DERIVATIVE(exp(x) * log(x));
  EXPECT_DERIVATIVE(sin(x) + 2 * cos(x) + tan(x));
  EXPECT_DERIVATIVE(asin(x) + 3 * acos(x) + atan(x));
  EXPECT_DERIVATIVE(sinh(x) + 2 * cosh(x) + tanh(x));
  EXPECT_DERIVATIVE(pow(x - 2, 3) + pow(2, x) + pow(x, x));
  EXPECT_DERIVATIVE(atan2(x * x, 1 - 3 * x));
}

TEST(Dual, FollowsTheBranchThatIsTaken) {
  EXPECT_DERIVATIVE(min(x, x * x) + max(x, 1) + max(0.1, 3 * x));
  EXPECT_DERIVATIVE(select(x > 0.5 && x != 1, x * x, 7) + select(x <= 0, sqrt(-x), 2 * x));
}

TEST(Dual, WorksInsideTensors) {
  expect_derivative("matrix", [](auto x) {
    const Matrix<decltype(x), 2> A{{{x, 0.3}, {x * x, -1}}};
    const auto F = diagonal_matrix<2>(2.0) + A;
    return determinant(F) + trace(inverse(F) * transpose(A)) + norm(F * Point<2>{1, 2});
  });
}

TEST(Dual, MixesWithPacksLaneByLane) {
  Simd<double> lanes{};
  for (int lane = 0; lane < Simd<double>::width; ++lane) lanes.set(lane, lane);
  const Dual<Simd<double>> x(3, 1);
  const auto y = select(lanes < 1, lanes - x, lanes * x * x);
  for (int lane = 0; lane < Simd<double>::width; ++lane)
    EXPECT_EQ(y.derivative[lane], lane == 0 ? -1 : 6 * lane);
}

TEST(Dual, KeepsAnInfiniteSlopeFromWhatDoesNotVary) {
  const Dual<double> x(0, 1);
  EXPECT_EQ((sqrt(x * x) * x).derivative, 0);
  EXPECT_EQ(pow(x, 0).derivative, 0);
  EXPECT_EQ(pow(x, 1).derivative, 1);
  EXPECT_EQ(pow(x, 2).derivative, 0);
  EXPECT_TRUE(std::isinf(sqrt(x).derivative));
}

}  // namespace
}  // namespace sumac

namespace users {
namespace {

using Pack = sumac::Simd<double>;

template <class T>
sumac::Simd<T> pow(sumac::Simd<T> x, int n) {
  return n == 2 ? x * x : 0;
}
Pack fmax(Pack a, Pack b) { return max(a, b); }
Pack hypot(Pack a, Pack b) { return sqrt(a * a + b * b); }

TEST(Dual, OwnOverloadsStandBesideThoseOfStd) {
  using std::exp, std::fmax, std::hypot, std::pow, users::fmax, users::hypot, users::pow;
  const Pack u = 3;
  EXPECT_EQ((pow(u, 2) + fmax(u, 0.0) + hypot(u, 4.0) + exp(0 * u))[0], 9 + 3 + 5 + 1);
}

}  // namespace
}  // namespace users
