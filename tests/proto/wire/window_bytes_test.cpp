#include "proto/wire/window_bytes.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "proto/wire/convert.hpp"

namespace aggsim::wire {
namespace {

using Chance = std::mt19937_64;

Tag any_tag(Chance& chance) {
  if (chance() % 4 == 0) return chance() % 2 == 0 ? Tag() : Tag::never();
  const Nanoseconds ns = Nanoseconds{chance() >> chance() % 64} << chance() % 24;
  return Tag(Time::from_ns(ns), static_cast<std::uint32_t>(chance() % 2 == 0 ? 0 : chance()));
}

Signals any_signals(Chance& chance, bool with_senders) {
  Signals signals;
  for (std::size_t left = chance() % 3 == 0 ? 0 : chance() % 40; left > 0; --left) {
    signals.add(any_tag(chance), chance() % 9, with_senders ? chance() % 9 : 0,
                std::string(chance() % 4 * 3, static_cast<char>(chance())));
  }
  return signals;
}

void fill(Chance& chance, Advance& window) {
  window = {any_tag(chance), any_tag(chance), any_signals(chance, true), chance() >> chance() % 64,
            static_cast<double>(chance() % 3) / 4};
}

void fill(Chance& chance, Report& report) {
  report = {any_signals(chance, false), chance() % 4 == 0 ? std::nullopt : std::optional(any_tag(chance)),
            any_tag(chance), any_tag(chance), any_tag(chance)};
}

v1::Advance& body_of(v1::Envelope& envelope, const Advance&) { return *envelope.mutable_advance(); }
v1::Report& body_of(v1::Envelope& envelope, const Report&) { return *envelope.mutable_report(); }

// As the generated classes write it.
template <class Window>
std::string generated(std::uint64_t number, Window window) {
  v1::Envelope envelope;
  envelope.set_number(number);
  write(window, body_of(envelope, window));
  return envelope.SerializeAsString();
}

// What the generated classes make of those bytes.
template <class Window>
std::string reread(const std::string& bytes) {
  v1::Envelope envelope;
  REQUIRE(envelope.ParseFromString(bytes));
  Window window;
  read(body_of(envelope, window), window);
  return generated(envelope.number(), window);
}

template <class Window>
std::string direct(std::uint64_t number, const Window& window) {
  std::string bytes(envelope_size(number, window), '\xff');
  write_envelope(number, window, bytes.data());
  return bytes;
}

TEMPLATE_TEST_CASE("a window is the same message as the generated classes give", "[wire]", Advance, Report) {
  Chance chance(1);
  TestType sent;
  TestType received;
  for (int trial = 0; trial < 500; ++trial) {
    fill(chance, sent);
    const std::uint64_t number = 1 + (chance() >> (1 + chance() % 63));
    const std::string expected = generated(number, sent);
    REQUIRE(reread<TestType>(direct(number, sent)) == expected);
    for (const std::string& bytes : {expected, direct(number, sent)}) {
      REQUIRE(read_envelope(bytes, received) == number);
      REQUIRE(generated(number, received) == expected);
    }
  }
}

TEMPLATE_TEST_CASE("damaged bytes are declined, or read as the generated classes do", "[wire]", Advance,
                   Report) {
  Chance chance(2);
  TestType window;
  int declined = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    fill(chance, window);
    std::string bytes = direct(7, window);
    bytes[chance() % bytes.size()] = static_cast<char>(chance());
    if (chance() % 8 == 0) bytes.resize(chance() % bytes.size());
    const std::optional<std::uint64_t> number = read_envelope(bytes, window);
    if (number) REQUIRE(generated(*number, window) == reread<TestType>(bytes));
    declined += number ? 0 : 1;
  }
  CHECK(declined > 500);
  CHECK(declined < 2500);
}

}  // namespace
}  // namespace aggsim::wire
