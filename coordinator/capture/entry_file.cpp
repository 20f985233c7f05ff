#include "coordinator/capture/entry_file.hpp"

#include <endian.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <google/protobuf/message_lite.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "coordinator/common/output_file.hpp"
#include "proto/wire/channel.hpp"

namespace aggsim::coordinator::capture {
namespace {

constexpr std::string_view signature = "aggsim capture, format ";
constexpr unsigned file_format = 1;
constexpr std::size_t longest_first_line = 40;

// It is a seventh faster than level 1, for a file that is 4% larger.
constexpr int compression_level = -1;

constexpr std::size_t word = sizeof(std::uint32_t);
constexpr std::size_t block_head = 4 * word;
constexpr std::size_t entry_head = 1 + word;
constexpr std::size_t full_block = 256 << 10;
constexpr std::size_t overfull_block = 16 << 20;  // It is written even within a window.
constexpr std::size_t largest_block = overfull_block + entry_head + wire::max_message_bytes;
// No block unpacks to more than so many times its size, so a small file cannot keep its reader busy.
constexpr std::size_t most_expansion = 256;

void put_word(std::size_t number, char* place) {
  const std::uint32_t stored = htole32(static_cast<std::uint32_t>(number));
  std::memcpy(place, &stored, word);
}

std::uint32_t word_at(const char* place) {
  std::uint32_t stored = 0;
  std::memcpy(&stored, place, word);
  return le32toh(stored);
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t start = 0) {
  return crc32_z(start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// It tells a damaged size from a file that is cut short, and notices a block that is out of place.
std::uint32_t check_of_head(const char* head, std::uint32_t index) {
  return checksum_of({head, 3 * word}, index);
}

// Appends a frame that zstd skips.
void pad(std::string& block, std::size_t bytes) {
  const std::size_t start = block.size();
  block.resize(start + 2 * word + bytes);
  put_word(ZSTD_MAGIC_SKIPPABLE_START, &block[start]);
  put_word(bytes, &block[start + word]);
}

[[noreturn]] void cannot_read(const std::string& path, int code) {
  throw Refused("cannot read " + quote(path) + ": " + std::generic_category().message(code));
}

std::shared_ptr<const Descriptor> open_for_reading(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) cannot_read(path, errno);
  return std::make_shared<const Descriptor>(std::move(file));
}

}  // namespace

bool may_be_capture(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return false;
  std::string start(signature.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  return file.is_open() && signature.starts_with(start);
}

EntryWriter::EntryWriter(std::string file_path)
    : path(std::move(file_path)), compressor(ZSTD_createCCtx(), &ZSTD_freeCCtx) {
  if (!compressor) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_compressionLevel, compression_level);
  // A link to the earlier file, or a replay that reads it, keeps that one.
  unlink(path.c_str());
  file = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail(errno);
  write(fmt::format("{}{}\n", signature, file_format));
}

void EntryWriter::begin_window() {
  if (entries.size() >= full_block) write_block(windows.value_or(0));
  if (entries.empty()) windows = 0;
  if (windows) ++*windows;
}

void EntryWriter::add(EntryKind kind, const google::protobuf::MessageLite& entry) {
  const std::size_t start = entries.size();
  entries.append(entry_head, static_cast<char>(kind));
  entry.AppendToString(&entries);
  put_word(entries.size() - start - entry_head, &entries[start + 1]);
  if (entries.size() >= overfull_block) flush();
}

void EntryWriter::flush() {
  if (!entries.empty()) write_block(0);
}

void EntryWriter::write_block(std::uint32_t whole_windows) {
  block.resize(block_head + ZSTD_compressBound(entries.size()));
  const std::size_t size = ZSTD_compress2(compressor.get(), &block[block_head], block.size() - block_head,
                                          entries.data(), entries.size());
  if (ZSTD_isError(size) != 0) fail(ENOMEM);
  block.resize(block_head + size);
  if (size * most_expansion < entries.size()) pad(block, entries.size() / most_expansion - size);
  put_word(block.size() - block_head, block.data());
  put_word(whole_windows, &block[word]);
  put_word(checksum_of(std::string_view(block).substr(block_head)), &block[2 * word]);
  put_word(check_of_head(block.data(), blocks++), &block[3 * word]);
  entries.clear();
  windows.reset();
  write(block);
}

void EntryWriter::write(std::string_view bytes) {
  if (const int code = DescriptorWriter(file.get(), {}).write_all(bytes)) fail(code);
}

void EntryWriter::fail(int code) const { system_failure("cannot write the capture " + quote(path), code); }

EntryReader::EntryReader(const std::string& file_path)
    : EntryReader(file_path, open_for_reading(file_path)) {}

EntryReader::EntryReader(std::string file_path, std::shared_ptr<const Descriptor> open_file)
    : path(std::move(file_path)),
      file(std::move(open_file)),
      decompressor(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
  if (!decompressor) throw std::bad_alloc();
  struct stat facts{};
  if (fstat(file->get(), &facts) != 0) cannot_read(path, errno);
  if (S_ISDIR(facts.st_mode)) throw Refused(quote(path) + " is a folder; name a file NAME.capture in it");
  if (!S_ISREG(facts.st_mode)) throw Refused(quote(path) + " is no regular file; save the capture first");
  file_size = facts.st_size;
  read_first_line();
}

void EntryReader::read_first_line() {
  if (file_size == 0) throw Refused(quote(path) + " is empty; make the capture again");
  read(0, std::min<std::uint64_t>(file_size, longest_first_line));
  if (!stored.starts_with(signature))
    throw Refused(quote(path) + " is not a capture; `aggsim run MODEL --capture NAME --out DIR` writes one");
  unsigned format = 0;
  const char* end = std::from_chars(&stored[signature.size()], &stored[stored.size()], format).ptr;
  if (format > file_format) {
    throw Refused(
        fmt::format("{} is a capture of format {}, and this aggsim reads format {}; use a newer one",
                    quote(path), format, file_format));
  }
  if (*end == '\r') damaged("its line endings were converted, and it must be copied as a binary file");
  if (format != file_format || *end != '\n') damaged("its first line has no format number");
  offset = end + 1 - stored.data();
}

void EntryReader::read(std::uint64_t from, std::size_t size) {
  stored.resize(size);
  const ssize_t count = pread(file->get(), stored.data(), size, static_cast<off_t>(from));
  if (count < 0) cannot_read(path, errno);
  if (static_cast<std::size_t>(count) != size) damaged("it was changed while it was read");
}

// Empty unless a whole block follows.
std::optional<EntryReader::BlockHead> EntryReader::peek() {
  if (file_size - offset < block_head) return std::nullopt;
  read(offset, block_head);
  const BlockHead head{word_at(stored.data()), word_at(&stored[word]), word_at(&stored[2 * word])};
  if (word_at(&stored[3 * word]) != check_of_head(stored.data(), blocks) ||
      head.size > ZSTD_compressBound(largest_block))
    damaged(fmt::format("no block begins at byte {}", offset));
  return head.size <= file_size - offset - block_head ? std::optional(head) : std::nullopt;
}

// Leaves its data in `stored`, and gives the size to which that unpacks.
std::size_t EntryReader::read_block(const BlockHead& head) {
  const auto refuse = [&](const std::string& how) {
    damaged(fmt::format("the block at byte {} {}", offset, how));
  };
  read(offset + block_head, head.size);
  if (checksum_of(stored) != head.checksum) refuse("fails its checksum");
  const std::uint64_t unpacked = ZSTD_getFrameContentSize(stored.data(), head.size);
  if (unpacked >= ZSTD_CONTENTSIZE_ERROR) refuse("does not say how much it holds");
  if (unpacked > std::min(head.size * most_expansion, largest_block))
    refuse(fmt::format("would unpack {} bytes to {}, which none does", head.size, unpacked));
  offset += block_head + head.size;
  ++blocks;
  return unpacked;
}

std::uint64_t EntryReader::skip_windows() {
  const std::optional<BlockHead> head = rest.empty() ? peek() : std::nullopt;
  if (!head || head->windows == 0) return 0;
  read_block(*head);
  return head->windows;
}

std::optional<EntryKind> EntryReader::next() {
  if (rest.empty()) {
    const std::optional<BlockHead> head = peek();
    if (!head) return std::nullopt;
    const std::size_t size = read_block(*head);
    if (entries.size() < size) entries.resize(size);
    if (ZSTD_decompressDCtx(decompressor.get(), entries.data(), size, stored.data(), stored.size()) != size)
      damaged("a block cannot be unpacked");
    rest = {entries.data(), size};
  }
  if (rest.size() < entry_head || word_at(&rest[1]) > rest.size() - entry_head)
    damaged("an entry is longer than its block");
  const auto kind = static_cast<EntryKind>(rest.front());
  current = rest.substr(entry_head, word_at(&rest[1]));
  rest.remove_prefix(entry_head + current.size());
  return kind;
}

void EntryReader::parse(google::protobuf::MessageLite& entry) const {
  if (!entry.ParseFromArray(current.data(), static_cast<int>(current.size())))
    damaged("an entry is no " + entry.GetTypeName());
}

void EntryReader::damaged(const std::string& how) const {
  throw Refused(quote(path) + " is damaged: " + how + "; make the capture again");
}

}  // namespace aggsim::coordinator::capture
