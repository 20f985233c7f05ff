#include "proto/core/fields.hpp"

#include <aggsim/error.hpp>
#include <array>

namespace aggsim {

void impossible_time() { throw Error("a time is out of range"); }

namespace fields {

void malformed() { throw Malformed("a signal's payload is not a valid message of its port's type"); }

const char* Reader::long_number(const char* from, const char* to, std::uint64_t& value) {
  for (unsigned shift = 0; shift < 64 && from != to; shift += 7) {
    const auto byte = static_cast<unsigned char>(*from++);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return from;
  }
  malformed();
}

const char* Reader::end_of_field(Reader reader, std::uint64_t field_key) {
  switch (field_key & 7) {
    case varint:
      reader.number();
      break;
    case fixed64:
      reader.take(8);
      break;
    case sized:
      reader.bytes();
      break;
    case fixed32:
      reader.take(4);
      break;
    default:
      malformed();
  }
  return reader.at;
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
