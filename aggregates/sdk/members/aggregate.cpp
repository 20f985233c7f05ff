#include <cxxabi.h>

#include <aggsim/aggregate.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "aggregates/sdk/kernel/node.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim {
namespace {

constexpr std::size_t most_warnings = 10;

}  // namespace

Aggregate::Aggregate()
    : kernel_node(&kernel::Node::take_under_construction()), model_clock(&kernel_node->settings.clock) {}

const std::string& Aggregate::name() const { return kernel_node->name; }

bool Aggregate::has_step() const { return kernel_node->steps != nullptr; }

bool Aggregate::has_inputs_due() const { return kernel_node->inbox.has_due(current); }

Entity Aggregate::create_entity() {
  return {entity_ids::make(kernel_node->rank, ++kernel_node->entities_made), now()};
}

RandomStream Aggregate::stream(std::string_view stream_name) const {
  return {kernel_node->settings.seed, kernel_node->settings.replication, name(), stream_name};
}

void Aggregate::quiet_until(Tag tag) {
  kernel_node->has_promised_quiet = true;
  kernel_node->quiet_until = std::clamp(tag, kernel_node->quiet_until, Tag::never());
}

void Aggregate::warn(std::string text) {
  std::vector<std::string>& kept = kernel_node->warnings;
  if (kept.size() < most_warnings && std::ranges::find(kept, text) == kept.end())
    kept.push_back(std::move(text));
}

void blame_entity(Aggregate& aggregate, std::uint64_t id) {
  kernel::Node& node = aggregate.node();
  // Keep the first entity blamed at this tag. One from an earlier tag belongs to a caught exception.
  if (std::exchange(node.failed_at, aggregate.tag()) != aggregate.tag() || node.failed_entity == 0)
    node.failed_entity = id;
}

void reads_file(Aggregate& aggregate, std::string path) {
  if (kernel::Findings* findings = aggregate.node().findings) findings->files.push_back(std::move(path));
}

void retire_process_after_run(Aggregate& aggregate) { aggregate.node().retires_process = true; }

std::string type_name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  std::string_view name = demangled.get();
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  std::string words;
  for (const char c : name) {
    const auto is_upper = [](char one) { return std::isupper(static_cast<unsigned char>(one)) != 0; };
    if (is_upper(c) && !words.empty() && !is_upper(words.back()) && words.back() != '_') words += '_';
    words += c;
  }
  return lower(words);
}

}  // namespace aggsim
