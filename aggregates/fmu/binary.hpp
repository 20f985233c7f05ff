#pragma once

#include <unordered_map>

#include "aggregates/fmu/c_random.hpp"
#include "aggregates/fmu/crash.hpp"
#include "aggregates/fmu/description.hpp"
#include "aggregates/fmu/folder.hpp"

namespace aggsim::fmu {

// The path in the archive of the binary for this machine. Throws an Error whose text follows the file's
// name, and says which platforms it does serve.
std::string find_binary(const Archive& archive, const Description& description);

// An FMU, unpacked and loaded for one aggregate. Each has a copy of its own, so that an FMU with global
// variables gives the same results in a group as alone.
class Binary {
 public:
  // Throws an Error whose text follows the file's name.
  Binary(const Archive& archive, const Description& description, std::string aggregate, RandomStream stream);
  ~Binary();

  const std::string& aggregate() const { return owner; }
  std::filesystem::path resources() const { return folder.path() / "resources"; }
  // Whether it stays in the process for good, which is then unfit for another run.
  bool stays_loaded() const { return permanent; }

  CRandom& random_state() { return random; }

  // The FMU's own, for the report of a crash.
  void note_time(double now) { time = now; }

  // Throws Error if the binary lacks the function.
  template <class Result, class... Params>
  Result call(Function<Result(Params...)> function, std::type_identity_t<Params>... arguments) {
    auto* const code = reinterpret_cast<Result (*)(Params...)>(address_of(function.symbol));
    const ForeignCall running = enter(function.symbol);
    return code(arguments...);
  }

 private:
  ForeignCall enter(const char* function) {
    random.select();
    return {owner.c_str(), function, time, time_unit.c_str()};
  }
  void load(const std::string& path);
  void* address_of(const char* symbol);

  std::string owner;
  std::string token;
  bool permanent;
  double time = 0;
  std::string time_unit;
  CRandom random;
  TemporaryFolder folder;
  void* library = nullptr;
  std::unordered_map<const char*, void*> addresses;
};

}  // namespace aggsim::fmu
