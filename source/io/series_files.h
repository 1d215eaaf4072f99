#pragma once

// The files of a time series: the PVD list, and a VTU frame for each time. Nothing here is
// collective, and a write that fails throws an InputError.

#include <filesystem>
#include <string>
#include <vector>

namespace sumac::detail {

/// "out/heat_0012.vtu" for the list "out/heat.pvd".
std::filesystem::path frame_path(const std::filesystem::path& list, std::size_t index);

/// Whether a file in the folder of `list` has the name of one of its frames.
bool is_frame_name(const std::filesystem::path& list, const std::string& name);

/// The line of XML that lists a frame.
std::string list_entry(const std::filesystem::path& list, std::size_t index, double time);

/// The times of the frames that a list names. There are none if it cannot be read.
std::vector<double> listed_times(const std::filesystem::path& list);

/// The listed times up to `time`. Throws an InputError if sumac has not written the list, or if one
/// of those frames is missing or has another time.
std::vector<double> checked_times_until(const std::filesystem::path& list, double time);

/// Removes the half-written list and frames that killed runs have left.
void remove_drafts_of_series(const std::filesystem::path& list);

/// Moves a list and its frames into the place of another series.
void move_series(const std::filesystem::path& from, const std::filesystem::path& to);

/// Replaces the list, and removes the frames of an earlier series from `n_frames` on.
void replace_list(const std::filesystem::path& list, const std::string& entries,
                  std::size_t n_frames);

/// Appends `entry` to a list that has the `entries`, at a cost that does not grow with them.
void extend_list(const std::filesystem::path& list, const std::string& entries,
                 const std::string& entry);

}  // namespace sumac::detail
