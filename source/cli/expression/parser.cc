#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>

#include "expression/expression.h"
#include "sumac/base/error.h"
#include "text.h"

namespace sumac::cli {
namespace {

constexpr int max_nesting = 100;

using Operands = std::vector<Expression>;

template <class... Given>
Expression make(Op op, const Given&... operands) {
  return Expression::apply(op, {Expression(operands)...});
}

Expression is_zero(const Expression& a) { return make(Op::equal, a, 0); }

struct Function {
  Function(Op op)
      : n_arguments(n_operands(op)),
        build([op](const Operands& a) { return Expression::apply(op, a); }) {}
  Function(std::size_t n, Expression (*formula)(const Operands&))
      : n_arguments(n), build(formula) {}

  std::size_t n_arguments;
  std::function<Expression(const Operands&)> build;
};

Expression log2_of(const Operands& a) { return make(Op::divide, make(Op::log, a[0]), M_LN2); }
Expression log10_of(const Operands& a) { return make(Op::divide, make(Op::log, a[0]), M_LN10); }
Expression ceil_of(const Operands& a) {
  return make(Op::negate, make(Op::floor, make(Op::negate, a[0])));
}
Expression sign_of(const Operands& a) {
  return make(Op::subtract, make(Op::less, 0, a[0]), make(Op::less, a[0], 0));
}
Expression hypot_of(const Operands& a) {
  return make(Op::sqrt, make(Op::add, make(Op::power, a[0], 2), make(Op::power, a[1], 2)));
}

const std::map<std::string, Function> functions{
    {"abs", Op::abs},         {"acos", Op::acos},     {"asin", Op::asin},     {"atan", Op::atan},
    {"atan2", Op::atan2},     {"cbrt", Op::cbrt},     {"ceil", {1, ceil_of}}, {"cos", Op::cos},
    {"cosh", Op::cosh},       {"erf", Op::erf},       {"exp", Op::exp},       {"floor", Op::floor},
    {"hypot", {2, hypot_of}}, {"if", Op::choose},     {"ln", Op::log},        {"log", Op::log},
    {"log10", {1, log10_of}}, {"log2", {1, log2_of}}, {"max", Op::max},       {"min", Op::min},
    {"pow", Op::power},       {"sign", {1, sign_of}}, {"sin", Op::sin},       {"sinh", Op::sinh},
    {"sqrt", Op::sqrt},       {"tan", Op::tan},       {"tanh", Op::tanh}};

const Constants built_in{{"x", Expression::of(variable_x)},
                         {"y", Expression::of(variable_y)},
                         {"z", Expression::of(variable_z)},
                         {"t", Expression::of(variable_t)},
                         {"u", Expression::of(variable_u)},
                         {"pi", M_PI},
                         {"e", M_E}};

template <class... Maps>
std::vector<std::string> names_in(const Maps&... maps) {
  std::vector<std::string> names;
  const auto add = [&](const auto& entry) { names.push_back(entry.first); };
  (std::for_each(maps.begin(), maps.end(), add), ...);
  return names;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || c == '_'; }
bool is_in_name(char c) { return is_letter(c) || is_digit(c); }

/// Recursive descent, with a member for each level of precedence.
class Parser {
 public:
  Parser(const std::string& text, const Constants& constants)
      : text_(lower_case(plain(text))), constants_(constants) {}

  Expression whole() {
    Expression result = conditional();
    if (position_ < text_.size()) refuse_next("an operator");
    return result;
  }

 private:
  Expression conditional() {
    const Nesting nesting(*this);
    Expression condition = disjunction();
    if (!accept("?")) return condition;
    const Expression if_true = conditional();
    expect(":");
    return make(Op::choose, condition, if_true, conditional());
  }

  Expression disjunction() {
    Expression a = conjunction();
    while (accept("||")) a = make(Op::choose, a, 1, is_zero(is_zero(conjunction())));
    return a;
  }

  Expression conjunction() {
    Expression a = comparison();
    while (accept("&&")) a = make(Op::choose, a, is_zero(is_zero(comparison())), 0);
    return a;
  }

  Expression comparison() {
    Expression a = sum();
    const std::string_view sign = accept_comparison();
    if (sign.empty()) return a;
    const Expression b = sum();
    if (!accept_comparison().empty()) fail("Comparisons cannot be chained. Write a < x && x < b.");
    if (sign == "==") return make(Op::equal, a, b);
    if (sign == "!=") return is_zero(make(Op::equal, a, b));
    const Op op = sign.size() == 1 ? Op::less : Op::less_equal;
    return sign[0] == '<' ? make(op, a, b) : make(op, b, a);
  }

  Expression sum() {
    Expression a = product();
    while (true)
      if (accept("+"))
        a = make(Op::add, a, product());
      else if (accept("-"))
        a = make(Op::subtract, a, product());
      else
        return a;
  }

  Expression product() {
    Expression a = signed_power();
    while (true)
      if (accept("**"))
        fail("A power is written with ^, as in x^2.");
      else if (accept("*"))
        a = make(Op::multiply, a, signed_power());
      else if (accept("/"))
        a = make(Op::divide, a, signed_power());
      else
        return a;
  }

  Expression signed_power() {
    const Nesting nesting(*this);
    if (accept("-")) return make(Op::negate, signed_power());
    if (accept("+")) return signed_power();
    if (accept("!")) return is_zero(signed_power());
    const Expression base = primary();
    return accept("^") ? make(Op::power, base, signed_power()) : base;
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    if (is_digit(next()) || next() == '.') return number();
    if (!is_letter(next())) refuse_next("a number, a name or \"(\"");
    std::string name;
    for (; is_in_name(next()); ++position_) name += next();
    for (const Constants* known : {&constants_, &built_in})
      if (const auto found = known->find(name); found != known->end()) return found->second;
    refuse_foreign_character();
    if (accept("(")) return call(name);
    if (functions.count(name) > 0) fail(fmt::format("Write {}(...), with parentheses.", name));
    fail(fmt::format("The name \"{}\" is unknown. {}", name,
                     suggest(name, names_in(constants_, built_in))));
  }

  Expression number() {
    // Fortran writes the exponent with a d.
    const std::size_t letter = text_.find_first_not_of("0123456789.", position_);
    if (letter != std::string::npos && text_[letter] == 'd') text_[letter] = 'e';
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc()) fail("This is no number in the range of double precision.");
    position_ = end - text_.data();
    return value;
  }

  Expression call(const std::string& name) {
    const auto found = functions.find(name);
    if (found == functions.end())
      fail(fmt::format("The function \"{}\" is unknown. {}", name,
                       suggest(name, names_in(functions))));
    Operands arguments{conditional()};
    while (accept(",")) arguments.push_back(conditional());
    expect(")");
    if (arguments.size() != found->second.n_arguments)
      fail(fmt::format("{} takes {} argument(s), not {}. Decimals are written with a point.", name,
                       found->second.n_arguments, arguments.size()));
    return found->second.build(arguments);
  }

  /// The next character, or zero at the end of the text.
  char next() const { return text_[position_]; }

  bool accept(std::string_view token) {
    while (next() == ' ' || next() == '\t') ++position_;
    if (text_.compare(position_, token.size(), token) != 0) return false;
    position_ += token.size();
    return true;
  }

  std::string_view accept_comparison() {
    for (const std::string_view sign : {"<=", ">=", "==", "!=", "<", ">"})
      if (accept(sign)) return sign;
    return {};
  }

  void expect(const char* token) {
    if (!accept(token)) refuse_next(fmt::format("\"{}\"", token));
  }

  [[noreturn]] void refuse_next(const std::string& expected) const {
    refuse_foreign_character();
    const char* hint = "";
    if (next() == '"' || next() == '\'') hint = " Quotes go round the whole value, or nowhere.";
    if (next() == ',') hint = " Decimals are written with a point, as in 1.5.";
    if (next() == '=') hint = " A comparison is written with ==.";
    if (next() == ';' || next() == '#') hint = " Put a space before a comment.";
    if (is_letter(next()) || next() == '(') hint = " A product is written with *.";
    fail(fmt::format("Expected {}.{}", expected, hint));
  }

  void refuse_foreign_character() const {
    if (static_cast<unsigned char>(next()) > 0x7f)
      fail(name_foreign_character(text_.substr(position_)) +
           "Write a formula as in 2.5e-3*pi*x^2.");
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(fmt::format("At character {}: {}", position_ + 1, message));
  }

  /// Bounds the recursion. A parenthesis passes through two of these.
  struct Nesting {
    explicit Nesting(Parser& parser) : depth(parser.depth_) {
      if (++depth > 2 * max_nesting + 2)
        parser.fail(fmt::format("The limit on nesting is {} levels.", max_nesting));
    }
    ~Nesting() { --depth; }
    int& depth;
  };

  std::string text_;
  const Constants& constants_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(const std::string& text, const Constants& constants) {
  return Parser(text, constants).whole();
}

void check_constant_name(const std::string& name) {
  if (!is_letter(name[0]) || !std::all_of(name.begin(), name.end(), is_in_name))
    throw InputError("A name is made of ASCII letters, digits and _, and starts with no digit.");
  // E is too common a name for a modulus to be kept for Euler's number.
  if (functions.count(name) > 0 || (built_in.count(name) > 0 && name != "e"))
    throw InputError("This name is built in, in either letter case. Choose another.");
}

}  // namespace sumac::cli
