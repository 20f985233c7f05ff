#pragma once

#include <boost/crc.hpp>
#include <cstdint>
#include <string_view>

namespace aggsim::coordinator {

// The CRC-64 of xz. It notices an edit or damage; it is no defence against forgery.
class Digest {
 public:
  Digest& add_bytes(std::string_view bytes) {
    crc.process_bytes(bytes.data(), bytes.size());
    return *this;
  }
  std::uint64_t value() const { return crc.checksum(); }

 private:
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, UINT64_MAX, UINT64_MAX, true, true> crc;
};

}  // namespace aggsim::coordinator
