#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "coordinator/common/descriptor.hpp"

struct ZSTD_CCtx_s;

namespace aggsim::coordinator {

// The compressed blocks of all hosts' journals, in one file that has no name, and so goes with the process.
class JournalFile {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::uint32_t packed = 0;
    std::uint32_t size = 0;
  };
  // The blocks can be read for as long as one of these lasts, also if the journal is abandoned meanwhile.
  using Handle = std::shared_ptr<const Descriptor>;

  JournalFile(std::string in_folder, double most_mib);

  // Forgets all blocks, for a new run.
  void clear();
  // Empty if that would pass the limit, or the disk refuses. The journal is then abandoned.
  std::optional<Extent> append(const v1::Signals& inputs);
  Handle handle() const { return file; }
  // Throws Error.
  static void read(const Descriptor& file, Extent extent, v1::Signals& inputs);

  bool is_abandoned() const { return !cause.empty(); }
  // A clause that says why, and what to do.
  const std::string& why_abandoned() const { return cause; }

 private:
  void write(std::string_view bytes);

  std::string folder;
  double limit_mib;
  std::shared_ptr<ZSTD_CCtx_s> compressor;
  Handle file;
  std::uint64_t length = 0;
  std::string block;
  std::string buffer;
  std::string cause;
};

}  // namespace aggsim::coordinator
