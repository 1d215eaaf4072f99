#pragma once

#include <string>

namespace sumac::detail {

/// The name under which a file is written until it is complete, so that a failure leaves an older
/// file as it was. It serves one rank, and nothing here is collective.
class DraftFile {
 public:
  /// Throws an InputError if `path` must not be replaced. The caller creates the file `name()`,
  /// which the destructor and `remove_unfinished_file` remove unless it has been committed.
  explicit DraftFile(std::string path);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  const std::string& name() const { return name_; }
  /// The path with links followed.
  const std::string& target() const { return target_; }

  /// Puts the draft in the place of the target, or throws an InputError with the cause.
  void commit();

 private:
  void unregister() const;

  std::string path_;
  std::string target_;
  std::string name_;
  bool is_committed_ = false;
};

}  // namespace sumac::detail
