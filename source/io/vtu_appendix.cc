#include "vtu_appendix.h"

#include <fmt/format.h>

#include <algorithm>

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "vtu_compression.h"
#include "xml.h"

namespace sumac::detail {

void ArrayWriter::append_device_bytes(std::size_t n_items, std::size_t item_bytes,
                                      const MakeChunk<void>& make) {
  constexpr std::size_t chunk_bytes = std::size_t{1} << 22;
  const std::size_t step = std::max<std::size_t>(chunk_bytes / item_bytes, 1);
  append_bytes({n_items * item_bytes, (n_items + step - 1) / step, [&](std::size_t chunk) {
                  const std::size_t count = std::min(step, n_items - chunk * step);
                  return on_host(make(chunk * step, count), count * item_bytes);
                }});
}

void ArrayWriter::append_bytes(const ByteShare& share) {
  const LogEvent event("write file");
  if (compress_) return append_compressed(*file_, share);
  const std::int64_t total =
      mpi::sum(file_->communicator(), static_cast<std::int64_t>(share.n_bytes));
  file_->append_once({reinterpret_cast<const char*>(&total), sizeof total});
  file_->append_from_all(share);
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

std::string Appendix::header() const {
  // Spaces leave room for any offset, so that the final header is as long as the first.
  const int offset_width = has_late_sizes() ? 22 : 1;
  std::string grid = first_xml_;
  std::uint64_t offset = 0;
  for (const Array& array : arrays_) {
    grid += fmt::format(
        R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset={:{}}/>)"
        "\n{}",
        array.type, escaped(array.name), array.width, fmt::format("\"{}\"", offset), offset_width,
        array.xml_after);
    offset += array.n_bytes;
  }
  constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
  return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}Endian" header_type="UInt64"{}>
<UnstructuredGrid>
{}</UnstructuredGrid>
<AppendedData encoding="raw">
_)",
                     is_little_endian ? "Little" : "Big",
                     options_.compress ? R"( compressor="vtkZLibDataCompressor")" : "", grid);
}

void Appendix::write(const std::string& path) {
  SharedFile file(path, comm_);
  file.append_once(header());
  ArrayWriter writer(file, options_.compress);
  for (Array& array : arrays_) {
    const std::int64_t start = file.size();
    array.append(writer);
    array.type = writer.type();
    array.n_bytes = file.size() - start;
  }
  file.append_once("\n</AppendedData>\n</VTKFile>\n");
  if (has_late_sizes()) file.overwrite_start(header());
  file.commit();
}

}  // namespace sumac::detail
