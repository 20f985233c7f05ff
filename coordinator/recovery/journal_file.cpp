#include "coordinator/recovery/journal_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zstd.h>

#include <aggsim/error.hpp>

#include "coordinator/recovery/byte_planes.hpp"

namespace aggsim::coordinator {
namespace {

// The run waits for it, and the byte planes leave little for a slower level to find.
constexpr int compression_level = -7;

}  // namespace

JournalFile::JournalFile(std::string in_folder, double most_mib)
    : folder(std::move(in_folder)), limit_mib(most_mib), compressor(ZSTD_createCCtx(), &ZSTD_freeCCtx) {}

void JournalFile::clear() {
  file.reset();
  length = 0;
  cause.clear();
}

void JournalFile::write(std::string_view bytes) {
  if (static_cast<double>(length + bytes.size()) > limit_mib * (1 << 20)) {
    throw Error(
        fmt::format("the journal has reached its limit of {} MiB (--journal-limit raises it)", limit_mib));
  }
  const auto fail = [] { system_failure("the journal cannot be written under TMPDIR", errno); };
  if (!file) {
    std::string path = folder + "/journal-XXXXXX";
    Descriptor made(mkostemp(path.data(), O_CLOEXEC));
    if (!made) fail();
    unlink(path.c_str());
    file = std::make_shared<const Descriptor>(std::move(made));
  }
  while (!bytes.empty()) {
    const ssize_t count = ::write(file->get(), bytes.data(), bytes.size());
    if (count < 0) fail();
    bytes.remove_prefix(count);
    length += count;
  }
}

std::optional<JournalFile::Extent> JournalFile::append(const v1::Signals& inputs) {
  if (is_abandoned()) return std::nullopt;
  to_byte_planes(inputs, block);
  buffer.resize(std::max(buffer.size(), ZSTD_compressBound(block.size())));
  const std::size_t packed = ZSTD_compressCCtx(compressor.get(), buffer.data(), buffer.size(), block.data(),
                                               block.size(), compression_level);
  const Extent extent{length, static_cast<std::uint32_t>(packed), static_cast<std::uint32_t>(block.size())};
  try {
    if (ZSTD_isError(packed) != 0) throw Error("there is no memory to compress the journal");
    write({buffer.data(), packed});
    return extent;
  } catch (const Error& error) {
    cause = error.what();
    file.reset();
    return std::nullopt;
  }
}

void JournalFile::read(const Descriptor& file, Extent extent, v1::Signals& inputs) {
  std::string packed(extent.packed, '\0');
  std::string bytes(extent.size, '\0');
  if (pread(file.get(), packed.data(), packed.size(), static_cast<off_t>(extent.offset)) != extent.packed ||
      ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != bytes.size())
    throw Error("cannot be restarted, since its journal cannot be read back");
  from_byte_planes(bytes, inputs);
}

}  // namespace aggsim::coordinator
