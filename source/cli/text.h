#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sumac::cli {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// A sentence that offers the nearest of `known` in place of `word`, or all if none is near.
std::string suggest(const std::string& word, const std::vector<std::string>& known);

}  // namespace sumac::cli
