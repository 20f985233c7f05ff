#include "proto/core/fields.hpp"

#include <aggsim/error.hpp>
#include <array>

namespace aggsim {

void impossible_time() { throw Error("a time is out of range"); }

namespace fields {

void malformed() { throw Malformed("a signal's payload is not a valid message of its port's type"); }

std::uint64_t Reader::long_number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && at != end; shift += 7) {
    const auto byte = static_cast<unsigned char>(*at++);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  malformed();
}

void Reader::skip(std::uint64_t field_key) {
  switch (field_key & 7) {
    case varint:
      number();
      break;
    case fixed64:
      take(8);
      break;
    case sized:
      bytes();
      break;
    case fixed32:
      take(4);
      break;
    default:
      malformed();
  }
}

void append_real(double value, std::string& bytes) {
  if (std::bit_cast<std::uint64_t>(value) == 0) return;
  std::array<char, 9> field{};
  put_fixed(field.data(), 1, value);
  bytes.append(field.data(), field.size());
}

double parse_real(std::string_view bytes) {
  double value = 0;
  for (Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, fixed64)) {
      value = reader.fixed<double>();
    } else {
      reader.skip(field);
    }
  }
  return value;
}

}  // namespace fields
}  // namespace aggsim
