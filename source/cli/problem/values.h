#pragma once

#include <limits>

#include "problem/problem.h"

namespace sumac::cli {

/// Turns the text of options into values, and refuses those that do not fit.
class Values {
 public:
  /// `constants` is the section of that name.
  explicit Values(const Section& constants);

  /// `variables` are the letters that the formula may use.
  Formula formula(const Setting& setting, const std::string& variables) const;
  /// The formulas for those of `keys` that the section has.
  Formulas formulas(const Section& section, const std::vector<std::string>& keys,
                    const std::string& variables) const;

  double number(const Setting& setting) const;
  Numbers numbers(const Setting& setting) const;

  // These leave `value` as it is if the section lacks the key.

  void read(const Section& section, const std::string& key, int& value, int least,
            int most = std::numeric_limits<int>::max()) const;
  /// Both bounds are excluded.
  void read(const Section& section, const std::string& key, double& value, double above,
            double below = std::numeric_limits<double>::infinity()) const;

 private:
  Expression parse(const Setting& setting) const;

  Constants constants_;
};

/// The position of the value among `choices`, in any letter case.
int choose(const Setting& setting, const std::vector<std::string>& choices);

/// The position of a key's value among `choices`, or `otherwise` if the section lacks the key.
int choose(const Section& section, const std::string& key, const std::vector<std::string>& choices,
           int otherwise = 0);

}  // namespace sumac::cli
