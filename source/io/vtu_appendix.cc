#include "vtu_appendix.h"

#include <algorithm>
#include <utility>

#include "sumac/base/log.h"
#include "xml.h"

namespace sumac::detail {

void ArrayWriter::append_from_device(std::size_t n_items, std::size_t item_bytes,
                                     const MakeChunk& make) {
  constexpr std::size_t chunk_bytes = std::size_t{1} << 22;
  const std::size_t step = std::max<std::size_t>(chunk_bytes / item_bytes, 1);
  const LogEvent event("write file");
  file_->append_from_all((n_items + step - 1) / step, [&](std::size_t chunk) {
    const std::size_t count = std::min(step, n_items - chunk * step);
    return on_host(make(chunk * step, count), count * item_bytes);
  });
}

std::string_view ArrayWriter::on_host(const void* chunk, std::size_t n_bytes) {
  const char* bytes = static_cast<const char*>(chunk);
  ExecutionSpace().fence();
  if (!on_gpu) return {bytes, n_bytes};
  if (buffer_.size() < n_bytes) buffer_ = allocate_view<decltype(buffer_)>("file_chunk", n_bytes);
  Kokkos::deep_copy(HostSpan<char>(buffer_.data(), n_bytes),
                    DeviceArray<const char>(bytes, n_bytes));
  return {buffer_.data(), n_bytes};
}

std::string Appendix::add(const std::string& type, const std::string& name, int width,
                          std::uint64_t n_bytes, Append append) {
  arrays_.emplace_back(n_bytes, std::move(append));
  return fmt::format(
      R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)"
      "\n",
      type, escaped(name), width, std::exchange(size_, size_ + sizeof n_bytes + n_bytes));
}

void Appendix::write(const std::string& path, const std::string& grid) const {
  constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
  SharedFile file(path, comm_);
  file.append_once(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}Endian" header_type="UInt64">
<UnstructuredGrid>
{}</UnstructuredGrid>
<AppendedData encoding="raw">
_)",
                               is_little_endian ? "Little" : "Big", grid));
  ArrayWriter writer(file);
  for (const auto& [n_bytes, append] : arrays_) {
    file.append_once({reinterpret_cast<const char*>(&n_bytes), sizeof n_bytes});
    append(writer);
  }
  file.append_once("\n</AppendedData>\n</VTKFile>\n");
  file.commit();
}

}  // namespace sumac::detail
