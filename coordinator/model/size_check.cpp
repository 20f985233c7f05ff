#include "coordinator/model/size_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

// In doubles, since a product of counts may pass any integer.
struct Size {
  double aggregates = 0;
  double links = 0;
  double bytes = 0;

  Size operator-(Size other) const {
    return {aggregates - other.aggregates, links - other.links, bytes - other.bytes};
  }
  Size operator*(double times) const { return {aggregates * times, links * times, bytes * times}; }
};

double bytes_of(const AggregateSpec& spec) {
  std::size_t bytes = spec.type.size();
  for (const std::string& word : spec.command) bytes += sizeof(std::string) + word.size();
  for (const Setting& param : spec.params) bytes += coordinator::bytes_of(param);
  return static_cast<double>(bytes);
}

class SizeCheck {
 public:
  explicit SizeCheck(ModelFiles& files) : files(files) {}

  void count(const Instance& instance) {
    const Outline& outline = instance.inclusion.outline;
    std::vector<std::int64_t> counts;
    counts.reserve(outline.aggregates.size());
    for (const AggregateOutline& aggregate : outline.aggregates) {
      counts.push_back(read_count(instance, aggregate).value_or(1));
      count_members(instance, aggregate, counts.back());
    }
    for (const LinkOutline& link : outline.links) {
      const auto width = static_cast<double>(
          std::max(width_of(link.from, outline, counts), width_of(link.to, outline, counts)));
      const auto times = static_cast<double>(read_repeat(instance, link).value_or(Repeat{}).size());
      add({.links = std::max(width * times, 1.0)}, instance.inclusion.place(link.line));
    }
  }

 private:
  // A file in a folder, with its parameters' values.
  using Use = std::pair<const Outline*, std::string>;

  void add(Size size, const Place& place) {
    total = {total.aggregates + size.aggregates, total.links + size.links, total.bytes + size.bytes};
    if (total.aggregates > limits::aggregates) throw TooLarge{TooLarge::Of::aggregates, place};
    if (total.links > limits::links) throw TooLarge{TooLarge::Of::links, place};
    if (total.bytes > limits::model_bytes) throw TooLarge{TooLarge::Of::memory, place};
  }

  // How many links one end makes, as far as its text tells.
  static std::int64_t width_of(const YamlNode* end, const Outline& outline,
                               const std::vector<std::int64_t>& counts) {
    const std::size_t star = end == nullptr ? std::string::npos : end->text.find("[*]");
    if (star == std::string::npos) return 1;
    const auto found = outline.aggregate_index.find(std::string_view(end->text).substr(0, star));
    return found == outline.aggregate_index.end() ? 1 : std::max<std::int64_t>(1, counts[found->second]);
  }

  void count_members(const Instance& instance, const AggregateOutline& aggregate, std::int64_t members) {
    const Place place =
        instance.inclusion.place((aggregate.count != nullptr ? aggregate.count : aggregate.name)->line);
    const double aggregates_before = total.aggregates;
    // A line that makes nothing still takes time to read.
    add({.aggregates = static_cast<double>(std::max<std::int64_t>(members, 1))}, place);
    const std::int64_t distinct = aggregate.uses_index ? members : std::min<std::int64_t>(members, 1);
    const Size before = total;
    for (std::int64_t member = 0; member < distinct; ++member) {
      Reader reader = instance.reader(aggregate, member);
      if (aggregate.model == nullptr) {
        add({.bytes = bytes_of(read_aggregate(reader, aggregate))}, place);
      } else if (const auto inner = read_submodel(reader, aggregate, files, instance.parameters.formulas)) {
        count_submodel(*inner, place);
      }
    }
    add((total - before) * static_cast<double>(members - distinct), place);
    // Each aggregate below it gets a copy of these.
    std::size_t inherited = aggregate.name->text.size();
    if (aggregate.env != nullptr && members > 0)
      inherited += coordinator::bytes_of(
          instance.reader(aggregate, 0).setting(*aggregate.env, "env").value_or(Setting()));
    add({.bytes = (total.aggregates - aggregates_before) * static_cast<double>(inherited)}, place);
  }

  void count_submodel(const Instance& inner, const Place& place) {
    constexpr std::size_t most_remembered = 1000;
    const Outline& outline = inner.inclusion.outline;
    Use use(&outline, inner.inclusion.file->folder);
    bool is_simple = true;
    for (const YamlNode::Entry& entry : outline.parameters) {
      const Setting* value = inner.parameters.find(entry.key->text);
      is_simple = is_simple && value != nullptr && value->kind == Setting::Kind::text;
      if (is_simple) use.second += '\0' + value->formula() + '\0' + value->folder;
      if (value != nullptr) add({.bytes = static_cast<double>(coordinator::bytes_of(*value))}, place);
    }
    if (const auto known = sizes.find(use); is_simple && known != sizes.end())
      return add(known->second, place);
    const Size before = total;
    count(inner);
    if (is_simple && sizes.size() < most_remembered) sizes.emplace(std::move(use), total - before);
  }

  ModelFiles& files;
  Size total;
  std::map<Use, Size> sizes;  // So that files which each use the next one twice are not walked in full.
};

}  // namespace

std::string TooLarge::message() const {
  if (what == Of::aggregates) {
    return fmt::format("here the model passes the limit of {} aggregates and submodels; lower a `count`",
                       limits::aggregates);
  }
  if (what == Of::links) {
    return fmt::format("here the model passes the limit of {} links; shorten a `for` or lower a `count`",
                       limits::links);
  }
  return fmt::format(
      "here the model's names and parameters pass the limit of {} MiB; lower a `count`, or keep long data in "
      "a CSV table",
      limits::model_bytes / limits::mebibyte);
}

void check_size(const Instance& top, ModelFiles& files) { SizeCheck(files).count(top); }

}  // namespace aggsim::coordinator
