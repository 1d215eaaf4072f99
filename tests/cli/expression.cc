#include "expression/expression.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "sumac/base/dual.h"
#include "sumac/base/error.h"

namespace sumac::cli {
namespace {

constexpr Variables at{0.3, -1.5, 2, 0.25, 0.7};

std::string refusal(const std::string& text) {
  try {
    parse_expression(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Expression, FollowsTheUsualPrecedence) {
  for (const auto& [text, value] : std::vector<std::pair<const char*, double>>{
           {"-z^2", -4},
           {"z^3^2", 512},
           {"z^-2", 0.25},
           {"8/z/z - 1 - 1", 0},
           {"y^3", -3.375},
           {"1 + z*3 < 8 && !(z != 2) || 0", 1},
           {"z > 3 ? 1 : z >= 2 ? 5 : 6", 5},
           {"if(y > 0, sqrt(y), 1E1)", 10},
           {"SIN(Pi/z) + log10(100) + log2(8) + ln(e)", 7},
           {"ceil(x) + floor(y) + sign(y) + hypot(3, 2*z) + max(x, z) + min(1, z)", 6}})
    EXPECT_DOUBLE_EQ(parse_expression(text)(at), value) << text;
}

TEST(Expression, ReadsNumbersFromFortranAndFromDocuments) {
  for (const char* text : {"1d-3", "1.D-03", ".1d-2", "1e\u22123", "2e-3\u00a0\u2013\u202f1d-3"})
    EXPECT_DOUBLE_EQ(parse_expression(text)(at), 1e-3) << text;
  EXPECT_DOUBLE_EQ(parse_expression("1d1*d", {{"d", 3.0}})(at), 30);
}

TEST(Expression, RefusesWithTheFix) {
  for (const auto& [text, fix] :
       std::vector<std::pair<std::string, const char*>>{{"1,5", "1.5"},
                                                        {"x=1", "=="},
                                                        {"4<x<5", "&&"},
                                                        {"2x", "*"},
                                                        {"2d", "*"},
                                                        {"x\u00b2", "U+00B2"},
                                                        {"1\xa0", "0xA0"},
                                                        {"x**2", "^"},
                                                        {"sqr(x)", "\"sqrt\""},
                                                        {"sin(1,5)", "1 argument"},
                                                        {"", "Expected a number"},
                                                        {"(x", "\")\""},
                                                        {"1e999", "range"},
                                                        {std::string(100000, '('), "nesting"},
                                                        {std::string(100000, '-'), "nesting"}})
    EXPECT_THAT(refusal(text), ::testing::HasSubstr(fix)) << text.substr(0, 20);
}

TEST(Expression, RefusesMoreOperandsThanTheStackHolds) {
  const auto nested = [](int depth) {
    std::string text;
    for (int i = 1; i < depth; ++i) text += "z+(";
    return text + "z" + std::string(depth - 1, ')');
  };
  EXPECT_EQ(parse_expression(nested(stack_size))(at), 2 * stack_size);
  EXPECT_THAT(refusal(nested(stack_size + 1)), ::testing::HasSubstr("too large"));
}

TEST(Expression, KnowsWhatIsAffineInU) {
  for (const char* text : {"sin(x)", "3*(u - t)/x", "x < 1 ? u : -2*u", "u^1"})
    EXPECT_TRUE(parse_expression(text).is_affine()) << text;
  for (const char* text : {"u*u", "u^2", "1/u", "abs(u)", "u < 1 ? 1 : 2", "x*(1 + exp(u))"})
    EXPECT_FALSE(parse_expression(text).is_affine()) << text;
}

/// A random text with its value and its derivative in u, which are computed beside it.
struct Sample {
  std::string text;
  double value;
  double slope;
};

Sample draw(std::mt19937& random, int depth) {
  if (depth == 0) {
    const int v = static_cast<int>(random() % 7);
    if (v < n_variables) return {{"xyztu"[v]}, at[v], v == variable_u ? 1.0 : 0.0};
    const double number = random() % 1000 / 256.0;
    return {fmt::format("{}", number), number, 0};
  }
  const Sample a = draw(random, depth - 1);
  const Sample b = draw(random, static_cast<int>(random() % depth));
  const auto text = [&](const char* format) {
    return fmt::format(fmt::runtime(format), a.text, b.text);
  };
  const double square = 1 + b.value * b.value;
  switch (random() % 7) {
    case 0:
      return {text("({} + {})"), a.value + b.value, a.slope + b.slope};
    case 1:
      return {text("({}--{})"), a.value + b.value, a.slope + b.slope};
    case 2:
      return {text("({}*{})"), a.value * b.value, a.slope * b.value + a.value * b.slope};
    case 3:
      return {text("({}/(1 + {}^2))"), a.value / square,
              (a.slope - a.value * 2 * b.value * b.slope / square) / square};
    case 4:
      return {text("sin( {} )"), std::sin(a.value), std::cos(a.value) * a.slope};
    case 5:
      return {text("erf({})"), std::erf(a.value),
              M_2_SQRTPI * std::exp(-a.value * a.value) * a.slope};
    default:
      const Sample& larger = a.value > b.value + 1e-3 ? a : b;
      return {text("({0} > {1} + 1e-3 ? {0} : {1})"), larger.value, larger.slope};
  }
}

TEST(Expression, MatchesRandomFormulasAndTheirDerivativesOnLanes) {
  std::mt19937 random(1);
  Dual<Simd<double>> variables[n_variables];
  for (int v = 0; v < n_variables; ++v) variables[v] = {at[v], v == variable_u ? 1 : 0};
  for (int trial = 0; trial < 2000; ++trial) {
    const Sample sample = draw(random, 1 + trial % 4);
    const Expression expression = parse_expression(sample.text);
    const auto& code = expression.code();
    const auto lanes = interpret(code.data(), static_cast<int>(code.size()), variables);
    const double tolerance = 1e-11 * (1 + std::abs(sample.value) + std::abs(sample.slope));
    ASSERT_NEAR(expression(at), sample.value, tolerance) << sample.text;
    ASSERT_NEAR(lanes.value[0], sample.value, tolerance) << sample.text;
    ASSERT_NEAR(lanes.derivative[Simd<double>::width - 1], sample.slope, tolerance) << sample.text;
  }
}

TEST(Expression, TurnsDamagedTextIntoBalancedCodeOrAnInputError) {
  std::mt19937 random(2);
  const std::string letters = "()+-*/^<>=!&|?:,.e019xu \xC3";
  int n_accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = draw(random, 2).text;
    const std::size_t position = random() % text.size();
    text.replace(position, trial % 3, trial % 2, letters[random() % letters.size()]);
    if (refusal(text) != "accepted") continue;
    ++n_accepted;
    const Expression expression = parse_expression(text);
    int height = 0;
    for (const Instruction& instruction : expression.code()) {
      height += 1 - n_operands(instruction.op);
      ASSERT_TRUE(height >= 1 && height <= stack_size) << text;
    }
    ASSERT_EQ(height, 1) << text;
  }
  EXPECT_GT(n_accepted, 500);
}

}  // namespace
}  // namespace sumac::cli
