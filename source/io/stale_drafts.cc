#include "stale_drafts.h"

#include "../base/paths.h"

namespace sumac::detail {

namespace fs = std::filesystem;

void remove_drafts(const fs::path& folder,
                   const std::function<bool(const std::string& name)>& is_selected) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    // `draft_name` makes NAME.PID.part.
    const fs::path numbered = entry.path().stem();
    const std::string pid = numbered.extension();
    if (entry.path().extension() == ".part" && pid.size() > 1 &&
        pid.find_first_not_of("0123456789", 1) == std::string::npos && is_selected(numbered.stem()))
      fs::remove(entry.path(), ignored);
  }
}

void remove_drafts_of(const fs::path& path) {
  const fs::path target = follow_links(path);
  remove_drafts(target.parent_path(),
                [&](const std::string& name) { return name == target.filename(); });
}

}  // namespace sumac::detail
