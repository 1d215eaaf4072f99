#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sumac::cli {

/// Removes the first character from `text`, which is not empty, and returns its code point. Where
/// the text is not valid UTF-8, it removes one byte and returns zero.
char32_t take_character(std::string_view& text);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Removes the blanks at both ends, no-break spaces and their like included.
std::string_view trim(std::string_view text);

/// Undoes what word processors and PDF files do to a formula: each Unicode space becomes " ", and
/// each minus sign or dash becomes "-".
std::string plain(std::string_view text);

/// The length of the quotation that `text` starts with, both marks included, or zero. The marks are
/// single or double, and straight or curly.
std::size_t quotation_size(std::string_view text);

/// Trims the text, and removes quotation marks that enclose all of it.
std::string_view unquote(std::string_view text);

/// A sentence on the first character beyond ASCII, with a space behind it, or nothing.
std::string name_foreign_character(std::string_view text);

/// A sentence that offers the nearest of `known` in place of `word`, or all if none is near.
std::string suggest(const std::string& word, const std::vector<std::string>& known);

}  // namespace sumac::cli
