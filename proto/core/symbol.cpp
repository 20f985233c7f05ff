#include <aggsim/symbol.hpp>
#include <functional>
#include <mutex>
#include <unordered_set>

namespace aggsim {
namespace {

struct Hash : std::hash<std::string_view> {
  using is_transparent = void;
};

}  // namespace

Symbol::Symbol(std::string_view name) {
  static std::mutex guard;
  // Never destroyed, because static objects hold symbols.
  static auto& all = *new std::unordered_set<std::string, Hash, std::equal_to<>>;
  const std::lock_guard lock(guard);
  const auto found = all.find(name);
  text = found != all.end() ? &*found : &*all.emplace(name).first;
}

}  // namespace aggsim
