#include "coordinator/model/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "coordinator/model/translation.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_shown = 200;

std::string path_of(const Place& place) { return place.file ? place.file->path : ""; }

std::string show(const Place& place, const std::string& what) {
  if (!place.file) return what;
  std::string result = place.line > 0 ? fmt::format("{}:{}: {}", place.file->path, place.line, what)
                                      : fmt::format("{}: {}", place.file->path, what);
  for (const SourceFile* file = place.file.get(); file->included_by; file = file->included_by.get()) {
    result += fmt::format("\n  {}:{}: included from here", file->included_by->path, file->included_at);
  }
  return result;
}

// The user never sees a translated file, so its mistakes are shown in the original.
Place original_of(const Place& place) {
  const auto& origins = place.file->translation->origins;
  const auto lines = origins.find(std::filesystem::path(place.file->path).filename());
  if (lines == origins.end()) return place;
  return lines->second[std::clamp<std::size_t>(place.line, 1, lines->second.size()) - 1];
}

void drop_folder(const std::string& folder, std::string& text) {
  const std::size_t at = folder.empty() ? std::string::npos : text.find(folder + "/");
  if (at != std::string::npos) text.erase(at, folder.size() + 1);
}

}  // namespace

bool Mistakes::full() const { return found.size() >= most_shown; }

void Mistakes::add(const Place& written, std::string what) {
  const bool is_translated = written.file && written.file->translation;
  const Place place = is_translated ? original_of(written) : written;
  if (is_translated) drop_folder(written.file->translation->folder, what);
  const auto same = [&](const Mistake& other) {
    return other.place.line == place.line && other.what == what && path_of(other.place) == path_of(place);
  };
  if (std::ranges::any_of(found, same)) return;
  if (full()) {
    ++left_out;
  } else {
    found.push_back({place, std::move(what)});
  }
}

std::vector<std::string> Mistakes::lines() const {
  std::vector<Mistake> sorted = found;
  std::ranges::stable_sort(sorted, {},
                           [](const Mistake& one) { return std::tuple(path_of(one.place), one.place.line); });
  std::vector<std::string> result;
  result.reserve(sorted.size() + 1);
  for (const Mistake& mistake : sorted) result.push_back(show(mistake.place, mistake.what));
  if (left_out > 0) result.push_back(fmt::format("and {} more mistakes", left_out));
  return result;
}

}  // namespace aggsim::coordinator
