#include "coordinator/recovery/journal_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zstd.h>

#include <aggsim/error.hpp>

namespace aggsim::coordinator {
namespace {

// The run waits for it. On the line, level -5 packs to 0.3 of the size and this one to 0.5, in 0.6 of the
// time.
constexpr int compression_level = -20;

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

std::optional<JournalFile::Extent> JournalFile::append(const google::protobuf::MessageLite& message) {
  if (is_abandoned()) return std::nullopt;
  message.SerializeToString(&block);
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

void JournalFile::read(const Descriptor& file, Extent extent, google::protobuf::MessageLite& message) {
  std::string packed(extent.packed, '\0');
  std::string bytes(extent.size, '\0');
  if (pread(file.get(), packed.data(), packed.size(), static_cast<off_t>(extent.offset)) != extent.packed ||
      ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != bytes.size() ||
      !message.ParseFromString(bytes))
    throw Error("cannot be restarted, since its journal cannot be read back");
}

}  // namespace aggsim::coordinator
