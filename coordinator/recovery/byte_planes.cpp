#include "coordinator/recovery/byte_planes.hpp"

#include <algorithm>
#include <cstring>

namespace aggsim::coordinator {
namespace {

constexpr std::size_t column_bytes_a_row = 28;

// Reads `rows` rows of `width` bytes, and writes `width` rows of `rows` bytes. Gives the end of those.
char* transpose(const void* matrix, std::size_t rows, std::size_t width, char* to) {
  constexpr std::size_t rows_in_cache = 256;
  const auto* from = static_cast<const char*>(matrix);
  for (std::size_t first = 0; first < rows; first += rows_in_cache) {
    const std::size_t end = std::min(rows, first + rows_in_cache);
    for (std::size_t byte = 0; byte < width; ++byte) {
#pragma GCC unroll 8
      for (std::size_t row = first; row < end; ++row) to[byte * rows + row] = from[row * width + byte];
    }
  }
  return to + rows * width;
}

// Payloads of several sizes stay as they are.
std::size_t payload_rows(const v1::Signals& inputs) {
  return std::ranges::count(inputs.sizes(), inputs.sizes(0)) == inputs.sizes_size() ? inputs.sizes_size() : 1;
}

}  // namespace

void to_byte_planes(const v1::Signals& inputs, std::string& bytes) {
  const int rows = inputs.sizes_size();
  const std::string& payloads = inputs.payloads();
  bytes.resize(sizeof rows + rows * column_bytes_a_row + payloads.size());
  std::memcpy(bytes.data(), &rows, sizeof rows);
  char* at = bytes.data() + sizeof rows;
  at = transpose(inputs.seconds().data(), rows, sizeof(std::uint64_t), at);
  // The other columns are mostly random, or constant.
  for (const auto* column :
       {&inputs.nanos(), &inputs.microsteps(), &inputs.ports(), &inputs.sizes(), &inputs.senders()})
    at = static_cast<char*>(mempcpy(at, column->data(), rows * sizeof(std::uint32_t)));
  const std::size_t parts = payload_rows(inputs);
  if (parts == 1) {
    payloads.copy(at, payloads.size());
  } else {
    transpose(payloads.data(), parts, payloads.size() / parts, at);
  }
}

void from_byte_planes(std::string_view bytes, v1::Signals& inputs) {
  int rows = 0;
  std::memcpy(&rows, bytes.data(), sizeof rows);
  const char* at = bytes.data() + sizeof rows;
  inputs.mutable_seconds()->Resize(rows, 0);
  transpose(at, sizeof(std::uint64_t), rows,
            reinterpret_cast<char*>(inputs.mutable_seconds()->mutable_data()));
  at += rows * sizeof(std::uint64_t);
  for (auto* column : {inputs.mutable_nanos(), inputs.mutable_microsteps(), inputs.mutable_ports(),
                       inputs.mutable_sizes(), inputs.mutable_senders()}) {
    column->Resize(rows, 0);
    std::memcpy(column->mutable_data(), at, rows * sizeof(std::uint32_t));
    at += rows * sizeof(std::uint32_t);
  }
  std::string& payloads = *inputs.mutable_payloads();
  payloads.resize(bytes.data() + bytes.size() - at);
  const std::size_t parts = payload_rows(inputs);
  transpose(at, payloads.size() / parts, parts, payloads.data());
}

}  // namespace aggsim::coordinator
