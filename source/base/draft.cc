#include "draft.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "paths.h"
#include "sumac/base/shutdown.h"

namespace sumac::detail {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

}  // namespace

DraftFile::DraftFile(std::string path)
    : path_(std::move(path)), target_(writable_target(path_)), name_(draft_name(target_)) {
  pending_profile().require_distinct_from(target_);
  unfinished_file = name_.c_str();
}

DraftFile::~DraftFile() {
  if (!is_committed_) unlink(name_.c_str());
  unregister();
}

void DraftFile::commit() {
  if (std::rename(name_.c_str(), target_.c_str()) != 0)
    refuse_to_write(path_, std::strerror(errno));
  is_committed_ = true;
  unregister();
}

void DraftFile::unregister() const {
  // A later draft may have taken the place.
  const char* ours = name_.c_str();
  unfinished_file.compare_exchange_strong(ours, nullptr);
}

}  // namespace sumac::detail

void sumac::remove_unfinished_file() {
  if (const char* draft = detail::unfinished_file) unlink(draft);
}
