#include "proto/core/window.hpp"

#include <array>

#include "proto/core/fields.hpp"

namespace aggsim {
namespace {

// Protocol Buffers lets a writer pack repeated numbers or not, and in any number of pieces.
template <class Visit>
void for_each_real(std::string_view reals, const Visit& visit) {
  for (fields::Reader reader(reals); !reader.done();) {
    if (const auto field = reader.number(); field == fields::key(1, fields::sized)) {
      for (fields::Reader packed(reader.bytes()); !packed.done();) visit(packed.fixed<double>());
    } else if (field == fields::key(1, fields::fixed64)) {
      visit(reader.fixed<double>());
    } else {
      reader.skip(field);
    }
  }
}

}  // namespace

void Conversion::append_converted(std::string_view payload, std::string& bytes) const {
  if (!of_array) return fields::append_real((*this)(fields::parse_real(payload)), bytes);
  std::size_t size = 0;
  for_each_real(payload, [&](double) { size += sizeof(double); });
  if (size == 0) return;
  std::array<char, 1 + fields::varint_size(SIZE_MAX)> header{};
  bytes.append(header.data(), fields::put_size(header.data(), 1, size));
  for_each_real(payload, [&](double value) {
    const auto element = std::bit_cast<std::array<char, sizeof value>>((*this)(value));
    bytes.append(element.data(), element.size());
  });
}

}  // namespace aggsim
