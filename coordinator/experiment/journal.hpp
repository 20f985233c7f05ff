#pragma once

#include <aggsim/error.hpp>
#include <cstdint>
#include <functional>
#include <string>

#include "coordinator/common/descriptor.hpp"

namespace aggsim::coordinator {

// A folder cannot take these results, and has been left as it was.
struct FolderRefused : Error {
  using Error::Error;
};

// A file of records that only grows. A record is either whole or, when the file is next opened, not there,
// at whatever moment its writer dies. Methods throw Error if the file fails.
class Journal {
 public:
  struct Key {
    std::uint64_t scenario = 0;
    std::uint64_t replication = 0;
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  using Offset = std::uint64_t;

  // Opens or makes it, and keeps others out until it is destroyed. Throws FolderRefused if another has it.
  explicit Journal(std::string file_path);

  // Visits the records up to the first that is not whole, and appends from there on. False if that one
  // is damaged, and not just cut short. Throws FolderRefused for a file of another format.
  bool scan(const std::function<void(Key, Offset)>& visit);
  // Any thread may read, while one appends.
  std::string read(Offset offset) const;
  Offset append(Key key, std::string_view bytes);
  void clear();
  // Against a loss of power. The death of a process needs none.
  void flush() const;

 private:
  std::string read_bytes(Offset offset, std::size_t count) const;

  std::string path;
  Descriptor file;
  Offset end = 0;
  bool has_tail = true;  // There may be bytes past `end`.
};

}  // namespace aggsim::coordinator
