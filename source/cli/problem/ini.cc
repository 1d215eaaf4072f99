#include "problem/ini.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "sumac/base/error.h"
#include "text.h"

namespace sumac::cli {
namespace {

constexpr std::size_t max_file_size = 1 << 20;
constexpr std::size_t max_line_size = 1 << 16;

Section named(std::string_view title, const std::string& origin) {
  const std::size_t dot = title.find('.');
  Section section{lower_case(trim(title.substr(0, dot))), "", origin, {}};
  if (dot == std::string_view::npos) return section;
  section.name = unquote(title.substr(dot + 1));
  if (section.name.empty()) section.refuse("A name must follow the dot.");
  return section;
}

Section& find_or_add(std::vector<Section>& sections, const Section& wanted, bool in_any_case) {
  for (Section& section : sections)
    if (section.title() == wanted.title()) return section;
  for (Section& section : sections)
    if (in_any_case && lower_case(section.title()) == lower_case(wanted.title())) return section;
  return sections.emplace_back(wanted);
}

bool is_blank_or_comment(std::string_view text) {
  text = trim(text);
  return text.empty() || text[0] == '#' || text[0] == ';';
}

/// The text before the first # or ; that follows a space, which may be a Unicode one.
std::string_view before_comment(std::string_view text) {
  for (std::size_t start = 0, sign = 0;
       (sign = text.find_first_of("#;", start)) != std::string::npos; start = sign + 1)
    if (sign > start && plain(text.substr(start, sign - start)).back() == ' ')
      return text.substr(0, sign);
  return text;
}

/// Reads "key = value" or "key: value". Quotes round the value protect a # or ; in it.
Setting parse_setting(std::string_view line, const std::string& origin) {
  const std::size_t separator = before_comment(line).find_first_of("=:");
  if (separator == 0 || separator == std::string_view::npos)
    throw InputError(
        fmt::format(R"({}: {}Expected "key = value", "[section]" or a comment after #.)", origin,
                    name_foreign_character(line)));
  const std::string_view rest = line.substr(separator + 1);
  const std::string_view whole = trim(rest);
  const std::size_t quoted = quotation_size(whole);
  const bool is_quoted = quoted > 0 && is_blank_or_comment(whole.substr(quoted));
  const std::string_view value = is_quoted ? whole.substr(0, quoted) : before_comment(rest);
  return {lower_case(trim(line.substr(0, separator))), std::string(unquote(value)), origin, ""};
}

}  // namespace

void Setting::refuse(const std::string& reason) const {
  std::size_t shown = 80;
  // The cut must not fall inside a character of UTF-8.
  while (shown < value.size() && (value[shown] & 0xc0) == 0x80) ++shown;
  throw InputError(fmt::format("{}: {} = {}{}: {}", origin, key, value.substr(0, shown),
                               value.size() > shown ? "..." : "", reason));
}

void Setting::blame(const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

std::string Setting::path() const {
  if (value.empty()) refuse("Give a file name.");
  return std::filesystem::path(folder) / value;
}

void Section::refuse(const std::string& reason) const {
  throw InputError(fmt::format("{}: {}: {}", origin, title(), reason));
}

const Setting* Section::find(const std::string& key) const {
  for (const Setting& setting : options)
    if (setting.key == key) return &setting;
  return nullptr;
}

const Setting& Section::require(const std::string& key) const {
  const Setting* setting = find(key);
  if (!setting) refuse(fmt::format("Add the key \"{}\".", key));
  return *setting;
}

void Section::allow(const std::vector<std::string>& keys) const {
  for (const Setting& setting : options)
    if (std::find(keys.begin(), keys.end(), setting.key) == keys.end())
      setting.refuse(fmt::format("{} takes no key \"{}\" here. {}", title(), setting.key,
                                 suggest(setting.key, keys)));
}

std::vector<Section> parse_ini(const std::string& contents, const std::string& path) {
  if (contents.size() > max_file_size)
    throw InputError(path + ": A problem file may have at most 1 MiB.");
  if (contents.rfind("\xFF\xFE", 0) == 0 || contents.rfind("\xFE\xFF", 0) == 0)
    throw InputError(path + ": This is UTF-16 text. Save it as UTF-8.");
  if (contents.find('\0') != std::string::npos)
    throw InputError(path + ": This is not UTF-8 text. Save it in that encoding.");
  const std::string_view mark = "\xEF\xBB\xBF";
  std::istringstream lines(contents.substr(contents.rfind(mark, 0) == 0 ? mark.size() : 0));

  std::vector<Section> sections;
  Section* section = nullptr;
  std::string raw;
  for (int number = 1; std::getline(lines, raw); ++number) {
    const std::string origin = fmt::format("{}:{}", path, number);
    const std::string line(trim(raw));
    if (line.size() > max_line_size) throw InputError(origin + ": A line may have at most 64 KiB.");
    if (line.find('\r') != std::string::npos)
      throw InputError(origin + ": Lines must end with LF or CRLF, and not with CR alone.");
    if (line[0] == '[') {
      const std::size_t end = line.find(']');
      if (end == std::string::npos || !is_blank_or_comment(line.substr(end + 1)))
        throw InputError(origin + ": Write the title as [section], on a line of its own.");
      section = &find_or_add(sections, named(line.substr(1, end - 1), origin), false);
      continue;
    }
    if (is_blank_or_comment(line)) continue;
    Setting setting = parse_setting(line, origin);
    setting.folder = std::filesystem::path(path).parent_path();
    if (!section) setting.refuse("Put it under a title, such as [mesh].");
    if (const Setting* first = section->find(setting.key))
      setting.refuse(fmt::format("It is given twice, first at {}. Remove one.", first->origin));
    section->options.push_back(setting);
  }
  return sections;
}

std::vector<Override> take_overrides(std::vector<std::string>& arguments) {
  std::vector<Override> overrides;
  std::vector<std::string> rest;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    const std::size_t equals = argument->find('=');
    const std::string option = argument->substr(0, equals);
    // An option that is copied from a document may start with Unicode dashes.
    const std::string retyped = plain(option);
    if (retyped[0] != '-' || option.find('.') == std::string::npos) {
      rest.push_back(*argument);
      continue;
    }
    std::string_view undashed = option;
    for (std::size_t i = 0; retyped[i] == '-'; ++i) take_character(undashed);
    const std::string name(undashed);
    if (equals == std::string::npos && name.find("\xC2\xA0") != std::string::npos)
      throw InputError(fmt::format("The option -{} has a no-break space. Type a plain one.", name));
    if (equals == std::string::npos && ++argument == arguments.end())
      throw InputError(fmt::format("The option -{} needs a value.", name));
    overrides.push_back(
        {name, equals == std::string::npos ? *argument : argument->substr(equals + 1)});
  }
  arguments = rest;
  return overrides;
}

void apply_overrides(const std::vector<Override>& overrides, std::vector<Section>& sections) {
  std::set<std::string> seen;
  for (const auto& [name, value] : overrides) {
    const std::size_t dot = name.rfind('.');
    const Setting given{lower_case(name.substr(dot + 1)), std::string(unquote(value)),
                        "option -" + name, ""};
    Section& section = find_or_add(sections, named(name.substr(0, dot), given.origin), true);
    if (!seen.insert(section.title() + given.key).second)
      given.refuse("It is given twice. Remove one.");
    if (const Setting* old = section.find(given.key))
      section.options[old - section.options.data()] = given;
    else
      section.options.push_back(given);
  }
}

}  // namespace sumac::cli
