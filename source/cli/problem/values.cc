#include "problem/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sumac/base/error.h"
#include "text.h"

namespace sumac::cli {
namespace {

/// Cuts the text at each separator that is outside parentheses and quotes.
std::vector<std::string> cut(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (int depth = 0; !text.empty();) {
    const std::size_t size = std::max<std::size_t>(1, quotation_size(text));
    depth += (text[0] == '(') - (text[0] == ')');
    if (text[0] == separator && depth == 0)
      pieces.emplace_back();
    else
      pieces.back() += text.substr(0, size);
    text.remove_prefix(size);
  }
  return pieces;
}

/// The entries of a list, which commas or else blanks separate. It may stand in parentheses.
std::vector<std::string> split(const std::string& list, bool may_be_enclosed = true) {
  std::vector<std::string> entries = cut(list, ',');
  if (entries.size() == 1) {
    entries = cut(list, ' ');
    entries.erase(std::remove(entries.begin(), entries.end(), ""), entries.end());
  } else if (trim(entries.back()).empty()) {
    entries.pop_back();
  }
  if (may_be_enclosed && entries.size() == 1 && list.front() == '(' && list.back() == ')')
    if (auto inner = split(list.substr(1, list.size() - 2), false); inner.size() > 1) return inner;
  return entries;
}

}  // namespace

Values::Values(const Section& constants) {
  for (const Setting& setting : constants.options) {
    try {
      check_constant_name(setting.key);
    } catch (const InputError& error) {
      setting.refuse(error.what());
    }
    constants_[setting.key] = parse(setting);
  }
}

Expression Values::parse(const Setting& setting) const {
  Expression expression;
  try {
    expression = parse_expression(setting.value, constants_);
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
  if (expression.is_constant() && !std::isfinite(expression()))
    setting.refuse(fmt::format("It is {}, but must be finite.", expression()));
  return expression;
}

Formula Values::formula(const Setting& setting, const std::string& variables) const {
  const Expression expression = parse(setting);
  for (int v = 0; v < n_variables; ++v)
    if (const char letter = "xyztu"[v];
        expression.uses(Variable(v)) && variables.find(letter) == std::string::npos)
      setting.refuse(fmt::format("It cannot depend on {} here. {}", letter,
                                 variables.empty()
                                     ? "Give a number."
                                     : fmt::format("It may use {}.", fmt::join(variables, ", "))));
  return {expression, setting};
}

Formulas Values::formulas(const Section& section, const std::vector<std::string>& keys,
                          const std::string& variables) const {
  Formulas found;
  for (const std::string& key : keys)
    if (const Setting* setting = section.find(key)) found[key] = formula(*setting, variables);
  return found;
}

double Values::number(const Setting& setting) const { return formula(setting, "").expression(); }

Numbers Values::numbers(const Setting& setting) const {
  Numbers list{{}, setting};
  for (const std::string& entry : split(plain(setting.value)))
    list.values.push_back(
        number({setting.key, std::string(unquote(entry)), setting.origin, setting.folder}));
  return list;
}

void Values::read(const Section& section, const std::string& key, int& value, int least,
                  int most) const {
  const Setting* setting = section.find(key);
  if (!setting) return;
  const double given = number(*setting);
  if (given != std::floor(given) || given < least || given > most)
    setting->refuse(fmt::format("Give a whole number from {} to {}.", least, most));
  value = static_cast<int>(given);
}

void Values::read(const Section& section, const std::string& key, double& value, double above,
                  double below) const {
  const Setting* setting = section.find(key);
  if (!setting) return;
  value = number(*setting);
  if (value <= above) setting->refuse(fmt::format("It must be above {}.", above));
  if (value >= below) setting->refuse(fmt::format("It must be below {}.", below));
}

int choose(const Setting& setting, const std::vector<std::string>& choices) {
  const auto found =
      std::find(choices.begin(), choices.end(), lower_case(plain(trim(setting.value))));
  if (found == choices.end())
    setting.refuse("There is no such choice. " + suggest(setting.value, choices));
  return static_cast<int>(found - choices.begin());
}

int choose(const Section& section, const std::string& key, const std::vector<std::string>& choices,
           int otherwise) {
  const Setting* setting = section.find(key);
  return setting ? choose(*setting, choices) : otherwise;
}

}  // namespace sumac::cli
