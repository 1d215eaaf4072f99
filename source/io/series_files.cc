#include "series_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

#include "../base/paths.h"
#include "../base/shared_file.h"
#include "stale_drafts.h"
#include "sumac/base/error.h"
#include "xml.h"

namespace sumac::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view list_head = R"(<?xml version="1.0"?>
<VTKFile type="Collection" version="1.0">
<Collection>
)";
constexpr std::string_view list_tail = "</Collection>\n</VTKFile>\n";

void write_list(const fs::path& list, const std::string& entries) {
  SharedFile file(list, MPI_COMM_SELF);
  file.append_once(list_head);
  file.append_once(entries);
  file.append_once(list_tail);
  file.commit();
}

/// The number that follows the next `mark` in `text`.
double number_after(char mark, const std::string& text) {
  std::istringstream stream(text.substr(text.find(mark) + 1));
  stream.imbue(std::locale::classic());
  double number = 0;
  stream >> number;
  return number;
}

/// The time near the start of a frame, which distinguishes it from a user's file of such a name.
std::optional<double> time_of_frame(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::string start(512, '\0');
  std::ifstream(path).read(start.data(), start.size());
  const std::size_t name = start.find(R"(Name="TimeValue")");
  if (name == std::string::npos) return {};
  return number_after('>', start.substr(name));
}

/// The lines that name frames. A kill may have cut the last one short, which is then left out.
std::vector<std::string> whole_entries(std::istream&& list) {
  std::vector<std::string> entries;
  for (std::string line; std::getline(list, line);)
    if (line.rfind("<DataSet ", 0) == 0 && line.find("\"/>") != std::string::npos)
      entries.push_back(line);
  return entries;
}

/// Overwrites the tail of a list in one call, so that no signal can leave it half done. If that
/// fails, the list is as it was.
bool replace_tail(int file, off_t position, std::string_view text) {
  const auto write = [&](std::string_view bytes) {
    return pwrite(file, bytes.data(), bytes.size(), position) == static_cast<ssize_t>(bytes.size());
  };
  const auto size = static_cast<off_t>(position + list_tail.size());
  if (lseek(file, 0, SEEK_END) != size) return false;
  if (write(text)) return true;
  if (ftruncate(file, size) == 0) write(list_tail);
  return false;
}

}  // namespace

fs::path frame_path(const fs::path& list, std::size_t index) {
  return fs::path(list).replace_extension() += fmt::format("_{:04}.vtu", index);
}

bool is_frame_name(const fs::path& list, const std::string& name) {
  const std::size_t number = list.stem().string().size() + 1;
  return number < name.size() &&
         frame_path(list, std::strtoull(&name[number], nullptr, 10)).filename() == name;
}

std::string list_entry(const fs::path& list, std::size_t index, double time) {
  // A list that links to another folder may be opened from either, so it needs whole paths.
  const fs::path frame = frame_path(list, index);
  const bool is_elsewhere = follow_links(list).parent_path() != list.parent_path();
  return fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", time,
                     escaped(is_elsewhere ? resolved(frame) : frame.filename()));
}

std::vector<double> listed_times(const fs::path& list) {
  std::vector<double> times;
  for (const std::string& entry : whole_entries(std::ifstream(list)))
    times.push_back(number_after('"', entry));
  return times;
}

std::vector<double> checked_times_until(const fs::path& list, double time) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format(
        "Cannot continue the series {}: {}. Restore it, or write a new series under another name.",
        list.string(), reason));
  };
  if (std::error_code ignored; !fs::exists(list, ignored)) refuse("There is no such file");
  std::string text = read_file(list);
  text.erase(std::remove(text.begin(), text.end(), '\r'), text.end());
  if (text.find(list_head) == std::string::npos) refuse("sumac has not written this list");
  std::vector<double> times;
  for (const std::string& entry : whole_entries(std::istringstream(text))) {
    const fs::path frame = frame_path(list, times.size());
    const std::string name = escaped(frame.filename()) + '"';
    if (entry.find('"' + name) == std::string::npos && entry.find('/' + name) == std::string::npos)
      refuse(fmt::format("It lists another file in the place of {}", frame.string()));
    const double listed = number_after('"', entry);
    if (listed > time) break;
    if (time_of_frame(frame) != listed)
      refuse(fmt::format("{} is missing, or is not the frame at t = {}", frame.string(), listed));
    times.push_back(listed);
  }
  return times;
}

void remove_drafts_of_series(const fs::path& list) {
  remove_drafts_of(list);
  remove_drafts(list.parent_path(),
                [&](const std::string& name) { return is_frame_name(list, name); });
}

void move_series(const fs::path& from, const fs::path& to) {
  const std::vector<double> times = listed_times(from);
  std::string entries;
  for (std::size_t i = 0; i < times.size(); ++i) {
    move_file(frame_path(from, i), frame_path(to, i));
    entries += list_entry(to, i, times[i]);
  }
  replace_list(to, entries, times.size());
  std::error_code ignored;
  fs::remove(from, ignored);
}

void replace_list(const fs::path& list, const std::string& entries, std::size_t n_frames) {
  const std::size_t n_listed = listed_times(list).size();
  write_list(list, entries);
  // The earlier list may be gone, or some of its frames.
  std::vector<fs::path> stale;
  for (std::size_t index = n_frames;; ++index) {
    const fs::path frame = frame_path(list, index);
    if (time_of_frame(frame))
      stale.push_back(frame);
    else if (index >= n_listed)
      break;
  }
  // The last one goes first, so that a kill leaves no gap at which the next search would stop.
  std::error_code ignored;
  for (auto frame = stale.rbegin(); frame != stale.rend(); ++frame) fs::remove(*frame, ignored);
}

void extend_list(const fs::path& list, const std::string& entries, const std::string& entry) {
  const int file = open(list.c_str(), O_WRONLY | O_CLOEXEC);
  bool is_done = file >= 0 && replace_tail(file, list_head.size() + entries.size(),
                                           entry + std::string(list_tail));
  if (file >= 0 && close(file) != 0) is_done = false;
  // Someone has changed the file, or the disk is full. This mends the one and reports the other.
  if (!is_done) write_list(list, entries + entry);
}

}  // namespace sumac::detail
