#pragma once

#include <aggsim/error.hpp>
#include <aggsim/time.hpp>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace aggsim {

// A time as the wire carries it.
struct SplitTime {
  std::uint64_t seconds;
  std::uint32_t nanos;

  explicit SplitTime(Nanoseconds ns) {
    // Dividing 128 bits is a library call, and the first 584 years fit 64.
    const auto narrow = static_cast<std::uint64_t>(ns);
    constexpr std::uint64_t second = nanoseconds_per_second;
    seconds = narrow == ns ? narrow / second : static_cast<std::uint64_t>(ns / second);
    nanos = static_cast<std::uint32_t>(narrow - seconds * second);
  }
};

// Throws Error for a time that no run can reach.
[[noreturn]] void impossible_time();

inline Time join_time(std::uint64_t seconds, std::uint32_t nanos) {
  constexpr auto never_seconds =
      static_cast<std::uint64_t>(Tag::never().time().ns() / nanoseconds_per_second);
  if (seconds > never_seconds || nanos >= nanoseconds_per_second) impossible_time();
  return Time::from_ns(Nanoseconds{seconds} * nanoseconds_per_second + nanos);
}

}  // namespace aggsim

// The Protocol Buffers wire format. Nearly every signal is an entity or a real, so for speed these are
// encoded and decoded directly, without a generated class. Tests check that both ways give the same bytes.
namespace aggsim::fields {

static_assert(std::endian::native == std::endian::little);

enum Wire : unsigned { varint = 0, fixed64 = 1, sized = 2, fixed32 = 5 };

constexpr char key(unsigned number, Wire wire) { return static_cast<char>(number << 3 | wire); }

constexpr std::size_t varint_size(std::uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

inline char* put_varint(char* at, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at++ = static_cast<char>(value);
  return at;
}

template <class T>
char* put_fixed(char* at, unsigned number, T value) {
  *at++ = key(number, sizeof value == 8 ? fixed64 : fixed32);
  std::memcpy(at, &value, sizeof value);
  return at + sizeof value;
}

inline char* put_size(char* at, unsigned number, std::size_t size) {
  *at++ = key(number, sized);
  return put_varint(at, size);
}

// The caller has checked that the bytes are there.
template <class T>
T load(std::string_view bytes, std::size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

struct Malformed : Error {
  using Error::Error;
};

// Throws Malformed.
[[noreturn]] void malformed();

// Steps through a message's fields. Each method throws Error where the bytes end too soon.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : at(bytes.data()), end(at + bytes.size()) {}

  bool done() const { return at == end; }
  // A field's key, or the size of what follows.
  std::uint64_t number() {
    if (at != end && static_cast<unsigned char>(*at) < 0x80) return static_cast<unsigned char>(*at++);
    std::uint64_t value = 0;
    at = long_number(at, end, value);
    return value;
  }
  template <class T>
  T fixed() {
    return load<T>(take(sizeof(T)));
  }
  std::string_view bytes() { return take(number()); }
  // Skips a field that a later version may have added.
  void skip(std::uint64_t field_key) { at = end_of_field(*this, field_key); }

 private:
  // Both give where they have stopped. They do not take its address, so that a reader can stay in registers.
  static const char* long_number(const char* from, const char* to, std::uint64_t& value);
  static const char* end_of_field(Reader reader, std::uint64_t field_key);
  std::string_view take(std::uint64_t size) {
    if (size > static_cast<std::uint64_t>(end - at)) malformed();
    at += size;
    return {at - size, size};
  }

  const char* at;
  const char* end;
};

// aggsim.v1.Real.
void append_real(double value, std::string& bytes);
double parse_real(std::string_view bytes);

// aggsim.v1.Time.
inline Time parse_time(std::string_view bytes) {
  std::uint64_t seconds = 0;
  std::uint32_t nanos = 0;
  for (Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, fixed64)) {
      seconds = reader.fixed<std::uint64_t>();
    } else if (field == key(2, fixed32)) {
      nanos = reader.fixed<std::uint32_t>();
    } else {
      reader.skip(field);
    }
  }
  return join_time(seconds, nanos);
}

}  // namespace aggsim::fields
