#include "problem/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "sumac/base/error.h"
#include "text.h"

namespace sumac::cli {
namespace {

/// The entries of a list, which commas or else spaces separate.
std::vector<Setting> split(const Setting& setting) {
  const char separator = setting.value.find(',') == std::string::npos ? ' ' : ',';
  std::istringstream stream(setting.value);
  std::vector<Setting> entries;
  for (Setting entry = setting; std::getline(stream, entry.value, separator);) {
    entry.value = std::string(trim(entry.value));
    if (separator == ',' || !entry.value.empty()) entries.push_back(entry);
  }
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
  for (const Setting& entry : split(setting)) list.values.push_back(number(entry));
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
  const auto found = std::find(choices.begin(), choices.end(), lower_case(setting.value));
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
