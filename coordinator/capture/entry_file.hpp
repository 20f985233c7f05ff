#pragma once

#include <aggsim/error.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "coordinator/common/descriptor.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace google::protobuf {
class MessageLite;
}

// The file of a capture: a line with its format, and then entries in compressed blocks with checksums.
namespace aggsim::coordinator::capture {

// A file cannot be replayed, or not in the way that was asked. The text says why, and what to do.
struct Refused : Error {
  using Error::Error;
};

enum class EntryKind : char { header = 'H', message = 'M', ending = 'E' };

// Whether the file begins as a capture of any format does, or is empty, as one on a full disk is.
bool may_be_capture(const std::string& path);

// Every method throws Error if the file cannot be written.
class EntryWriter {
 public:
  explicit EntryWriter(std::string file_path);

  // Call it before each Advance is added. A block that holds only whole windows says how many.
  void begin_window();
  void add(EntryKind kind, const google::protobuf::MessageLite& entry);
  // Writes the entries that wait, as one block.
  void flush();

 private:
  void write_block(std::uint32_t whole_windows);
  void write(std::string_view bytes);
  [[noreturn]] void fail(int code) const;

  std::string path;
  Descriptor file;
  std::shared_ptr<ZSTD_CCtx_s> compressor;
  std::string entries;
  std::optional<std::uint32_t> windows;  // That have begun among those, if they begin with one.
  std::string block;
  std::uint32_t blocks = 0;
};

// Every method throws Refused.
class EntryReader {
 public:
  explicit EntryReader(const std::string& file_path);

  // Another reader of the same open file, from its first entry.
  EntryReader again() const { return {path, file}; }

  // Empty at the end of the file, or of its last whole block.
  std::optional<EntryKind> next();
  // If a block of whole windows comes next, passes over it and gives their number. It tests the checksum, and
  // does not unpack the block, which would make a replay a fifth slower.
  std::uint64_t skip_windows();
  // Of the entry that `next` has come to.
  void parse(google::protobuf::MessageLite& entry) const;
  // Once `next` has come to the end: whether part of a block follows.
  bool has_remainder() const { return offset < file_size; }

  [[noreturn]] void damaged(const std::string& how) const;

 private:
  EntryReader(std::string file_path, std::shared_ptr<const Descriptor> open_file);

  void read_first_line();
  struct BlockHead {
    std::uint32_t size;
    std::uint32_t windows;
    std::uint32_t checksum;
  };

  std::optional<BlockHead> peek();
  std::size_t read_block(const BlockHead& head);
  void read(std::uint64_t from, std::size_t size);

  std::string path;
  std::shared_ptr<const Descriptor> file;
  std::shared_ptr<ZSTD_DCtx_s> decompressor;
  std::uint64_t file_size = 0;
  std::uint64_t offset = 0;  // Of the next block.
  std::uint32_t blocks = 0;
  std::string stored;
  std::string entries;
  std::string_view rest;  // Of those.
  std::string_view current;
};

}  // namespace aggsim::coordinator::capture
