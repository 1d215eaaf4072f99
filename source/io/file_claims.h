#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace sumac::detail {

/// The files of a run, so that none serves two purposes. Nothing here is collective.
class FileClaims {
 public:
  void add_input(const std::filesystem::path& path, const std::string& purpose);
  void add_output(const std::filesystem::path& path, const std::string& purpose);
  /// The number of frames is not known yet, so this claims all names of their form.
  void add_frames(const std::filesystem::path& list, const std::string& purpose);
  /// Refuses a folder that is, or holds, a file of the run, and a path that is no plain folder.
  void add_folder(const std::filesystem::path& folder, const std::string& purpose);

  bool has(const std::filesystem::path& path) const;

 private:
  void add(const std::filesystem::path& path, const std::string& purpose);

  /// The purpose of each file, by its resolved path.
  std::map<std::filesystem::path, std::string> purposes_;
  std::vector<std::pair<std::filesystem::path, std::string>> series_;
};

}  // namespace sumac::detail
