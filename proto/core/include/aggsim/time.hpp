#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace aggsim {

using Nanoseconds = __int128_t;

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

// No time or duration passes 10^18 s, so a sum of two fits the wire's 64-bit seconds and a Tag's 96 bits.
inline constexpr Nanoseconds max_nanoseconds =
    Nanoseconds{1'000'000'000'000'000'000} * nanoseconds_per_second;

// Converting 128 bits is a library call, and nearly every value fits 64.
constexpr double to_double(Nanoseconds count) {
  const auto narrow = static_cast<std::int64_t>(count);
  if (narrow >> 63 == static_cast<std::int64_t>(count >> 64)) [[likely]] {
    return static_cast<double>(narrow);
  }
  return static_cast<double>(count);
}

// A length of model time, in whole nanoseconds. Any std::chrono duration converts to one.
class Duration {
 public:
  constexpr Duration() = default;
  template <class Rep, class Ratio>
  constexpr Duration(std::chrono::duration<Rep, Ratio> length) {
    if constexpr (std::is_integral_v<Rep> && nanoseconds_per_second % Ratio::den == 0) {
      count = Nanoseconds{length.count()} * Ratio::num * (nanoseconds_per_second / Ratio::den);
    } else {
      *this = nearest(std::chrono::duration<long double, std::nano>(length).count());
    }
  }
  static constexpr Duration from_ns(Nanoseconds ns) {
    Duration result;
    result.count = ns;
    return result;
  }
  // Rounds to the nearest nanosecond. Throws Error if `ns` is not finite or passes max_nanoseconds.
  static Duration nearest(long double ns);

  constexpr Nanoseconds ns() const { return count; }
  constexpr double seconds() const { return to_double(count) / nanoseconds_per_second; }

  friend constexpr auto operator<=>(Duration, Duration) = default;
  friend constexpr Duration operator+(Duration a, Duration b) { return from_ns(a.count + b.count); }
  friend constexpr Duration operator-(Duration a, Duration b) { return from_ns(a.count - b.count); }
  friend constexpr Duration operator*(Duration a, std::int64_t n) { return from_ns(a.count * n); }
  friend constexpr Duration operator*(std::int64_t n, Duration a) { return a * n; }
  // A fraction would be cut to a whole number in silence: use Duration::nearest.
  friend Duration operator*(Duration, std::floating_point auto) = delete;
  friend Duration operator*(std::floating_point auto, Duration) = delete;
  constexpr Duration& operator+=(Duration other) { return *this = *this + other; }
  constexpr Duration& operator-=(Duration other) { return *this = *this - other; }

 private:
  Nanoseconds count = 0;
};

// A point of model time, counted from 0.
class Time {
 public:
  constexpr Time() = default;
  constexpr explicit Time(Duration since_start) : offset(since_start) {}
  template <class Rep, class Ratio>
  constexpr Time(std::chrono::duration<Rep, Ratio> since_start) : offset(since_start) {}
  static constexpr Time from_ns(Nanoseconds ns) { return Time(Duration::from_ns(ns)); }

  constexpr Duration since_start() const { return offset; }
  constexpr Nanoseconds ns() const { return offset.ns(); }
  constexpr double seconds() const { return offset.seconds(); }

  friend constexpr auto operator<=>(Time, Time) = default;
  friend constexpr Time operator+(Time time, Duration delay) { return Time(time.offset + delay); }
  friend constexpr Duration operator-(Time a, Time b) { return a.offset - b.offset; }

 private:
  Duration offset;
};

// An instant's microsteps lie in four bands. Ordinary events are in the first. One in a later band comes
// after all that the earlier bands have caused, in any aggregate.
enum class Band : std::uint32_t { ordinary, settled, solver, last };

// (time, microstep), packed so that comparing two is comparing two integers.
//
// On a busy path, assign a tag straight to where it is kept. Built into a temporary struct, it is written
// as two words and copied as one, and the processor stalls on that for as long as an event takes.
class Tag {
 public:
  constexpr Tag() = default;
  constexpr explicit Tag(Time time, std::uint32_t microstep = 0) : bits(time.ns() << 32 | microstep) {}
  // Later than every tag that can be served.
  static constexpr Tag never() { return Tag(Time::from_ns(max_nanoseconds * 4)); }
  // The first tag after all the microsteps of `time`.
  static constexpr Tag end_of(Time time) { return Tag(Time::from_ns(time.ns() + 1)); }

  constexpr Time time() const { return Time::from_ns(bits >> 32); }
  constexpr std::uint32_t microstep() const { return static_cast<std::uint32_t>(bits); }
  static constexpr std::uint32_t band_width = 1U << 30;
  static constexpr Tag start_of(Band band, Time time) {
    return Tag(time, static_cast<std::uint32_t>(band) * band_width);
  }
  constexpr Band band() const { return static_cast<Band>(microstep() / band_width); }
  // What rule 10 limits.
  constexpr std::uint32_t microstep_in_band() const { return microstep() % band_width; }
  // Whether its time fits 63 bits, as the first 292 years do. Then `narrow_ns` gives that.
  constexpr bool is_narrow() const { return static_cast<std::uint64_t>(bits >> 64) <= INT32_MAX; }
  constexpr std::int64_t narrow_ns() const { return static_cast<std::int64_t>(bits >> 32); }
  constexpr bool is_never() const { return *this >= never(); }

  constexpr Tag next_microstep() const {
    Tag result;
    result.bits = bits + 1;
    return result;
  }
  // Rule 2: when something sent or scheduled at this tag is due. The result may lie past never().
  constexpr Tag after(Duration delay) const {
    Tag result;
    result.bits = delay.ns() == 0 ? bits + 1 : (bits & ~Nanoseconds{UINT32_MAX}) + (delay.ns() << 32);
    return result;
  }

  friend constexpr bool operator==(Tag a, Tag b) { return a.bits == b.bits; }
  friend constexpr bool operator<(Tag a, Tag b) { return a.bits < b.bits; }
  friend constexpr bool operator>(Tag a, Tag b) { return a.bits > b.bits; }
  friend constexpr bool operator<=(Tag a, Tag b) { return a.bits <= b.bits; }
  friend constexpr bool operator>=(Tag a, Tag b) { return a.bits >= b.bits; }

 private:
  Nanoseconds bits = 0;
};

// The unrounded gap between steps or samples (rule 1), so that 60 steps of 1/60 s make one second.
class Period {
 public:
  // Both throw Error for a period below one nanosecond.
  Period(Duration whole_ns, double fraction_of_ns = 0);
  template <class Rep, class Ratio>
  Period(std::chrono::duration<Rep, Ratio> length)
      : Period(from_ns(std::chrono::duration<long double, std::nano>(length).count())) {}
  static Period from_ns(long double ns);

  // The time of step k.
  Time at(Nanoseconds k) const;
  // The least k whose step lies at or after `time`.
  Nanoseconds first_from(Time time) const;

  Duration whole() const { return whole_part; }
  double fraction() const { return fractional_part; }
  friend bool operator==(const Period&, const Period&) = default;

 private:
  Duration whole_part;
  double fractional_part;
};

}  // namespace aggsim
