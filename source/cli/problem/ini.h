#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sumac::cli {

/// A key with its value.
struct Setting {
  std::string key;  ///< In lower case.
  std::string value;
  std::string origin;  ///< As in "plate.ini:12".
  std::string folder;  ///< What a path in it is relative to.

  /// Throws an InputError that starts with the origin and the setting.
  [[noreturn]] void refuse(const std::string& reason) const;
  /// Runs `work`, and refuses with the message of an InputError from that.
  void blame(const std::function<void()>& work) const;
  std::string path() const;
};

/// [kind] or [kind.name].
struct Section {
  std::string kind;  ///< In lower case.
  std::string name;
  std::string origin;
  std::vector<Setting> options;

  std::string title() const { return "[" + kind + (name.empty() ? "" : ".") + name + "]"; }
  [[noreturn]] void refuse(const std::string& reason) const;

  /// The setting of a key, or null if there is none.
  const Setting* find(const std::string& key) const;
  const Setting& require(const std::string& key) const;
  /// Refuses any key that is not among `keys`.
  void allow(const std::vector<std::string>& keys) const;
};

/// The sections of an INI file, in their order.
std::vector<Section> parse_ini(const std::string& contents, const std::string& path);

/// "-section.key value" on the command line.
struct Override {
  std::string name;
  std::string value;
};

/// Removes all "-section.key value" and "--section.key=value" from `arguments`.
std::vector<Override> take_overrides(std::vector<std::string>& arguments);

void apply_overrides(const std::vector<Override>& overrides, std::vector<Section>& sections);

}  // namespace sumac::cli
