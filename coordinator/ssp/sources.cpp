#include "coordinator/ssp/sources.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <sstream>

namespace aggsim::coordinator::ssp {
namespace {

namespace fs = std::filesystem;

// Exporters also write a percent sign as it is, so one that starts no escape stays.
std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && digits.size() == 2 &&
                           std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end() &&
                           byte != 0;
    result += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return result;
}

bool leads_outside(const fs::path& relative) { return relative.empty() || *relative.begin() == ".."; }

// An Archive's errors follow the name of its file.
template <class Step>
auto naming_file(const std::string& shown, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error(quote(shown) + " " + error.what());
  }
}

void check_entry(const Location& file) {
  const std::map<std::string, Archive::Entry>& entries = file.container->archive->files();
  if (entries.contains(file.path)) return;
  std::vector<std::string> similar;
  for (const auto& [name, entry] : entries) {
    if (name.ends_with("/" + file.path) && file.path == Sources::default_description) {
      throw Error(
          fmt::format("the archive has {} where {} is needed; zip what is in the folder, not the "
                      "folder itself",
                      quote(name), file.path));
    }
    if (similar.size() < 1000 && fs::path(name).extension() == fs::path(file.path).extension())
      similar.push_back(name);
  }
  throw Error(fmt::format("the archive {} has no {}{}", quote(file.container->shown), quote(file.path),
                          suggest(file.path, similar)));
}

void check_ordinary_file(const fs::path& path, const std::string& shown) {
  std::error_code fault;
  const fs::file_status status = fs::status(path, fault);
  if (fault) throw Error(fmt::format("cannot read {}: {}", quote(shown), fault.message()));
  if (!fs::is_regular_file(status)) throw Error(quote(shown) + " is not an ordinary file");
}

}  // namespace

Uri::Uri(const std::string& text) {
  const std::size_t mark = std::min(text.find('#'), text.size());
  path = percent_decoded(trim(std::string_view(text).substr(0, mark)));
  fragment = percent_decoded(std::string_view(text).substr(std::min(mark + 1, text.size())));
  // Some tools on Windows write their own separator.
  std::ranges::replace(path, '\\', '/');
  const bool has_scheme = text.find(':') < text.find_first_of("/#");
  if (has_scheme || path.starts_with('/')) {
    throw Error("the source " + quote(text) +
                " is an absolute or remote URI, which is not supported; put the file with the system, and "
                "write a path such as resources/part.fmu");
  }
}

Location Sources::open_top(const std::string& path) {
  original_paths.push_back(path);
  if (lower(path).ends_with(".ssp")) {
    top = {path, naming_file(path, [&] { return std::make_unique<Archive>(path); })};
    return resolve({&top, ""}, default_description);
  }
  check_ordinary_file(path, path);
  top = {fs::path(path).parent_path(), nullptr, fs::canonical(fs::absolute(path).parent_path())};
  return {&top, fs::path(path).filename()};
}

Location Sources::resolve(const Location& base, const std::string& path) {
  const Container& container = *base.container;
  const Location file{&container, (fs::path(base.path).parent_path() / path).lexically_normal()};
  const auto outside = [&] {
    return Error(fmt::format("the source {} lies outside the {}; put the file inside it", quote(path),
                             container.archive ? "archive" : "folder of the top .ssd file"));
  };
  if (path.empty()) throw Error("the source names no file; write a path such as resources/part.fmu");
  if (leads_outside(file.path)) throw outside();
  if (container.archive) return check_entry(file), file;
  const fs::path whole = container.folder / file.path;
  check_ordinary_file(whole, file.shown());
  const fs::path real = fs::canonical(whole).lexically_relative(container.folder);
  if (leads_outside(real)) throw outside();
  return {&container, real};
}

std::uint64_t Sources::size_of(const Location& file) const {
  const Container& container = *file.container;
  return container.archive ? container.archive->files().at(file.path).size
                           : fs::file_size(container.folder / file.path);
}

void Sources::copy(const Location& file, const fs::path& target) {
  const Container& container = *file.container;
  if (container.archive)
    return naming_file(container.shown, [&] { container.archive->extract(file.path, target); });
  std::error_code fault;
  fs::copy_file(original_paths.emplace_back(container.folder / file.path), target,
                fs::copy_options::overwrite_existing, fault);
  if (fault) {
    throw Error(
        fmt::format("cannot copy {} to {}: {}", quote(file.shown()), scratch.string(), fault.message()));
  }
}

Location Sources::enter(const Location& archive) {
  auto known = inner.find(archive);
  if (known == inner.end()) {
    unpacked.count({}, size_of(archive));
    const fs::path target = scratch / std::to_string(inner.size());
    copy(archive, target);
    Container opened{archive.shown(),
                     naming_file(archive.shown(), [&] { return std::make_unique<Archive>(target); })};
    known = inner.emplace(archive, Inner{target, std::move(opened)}).first;
  }
  return {&known->second.container, ""};
}

std::string Sources::read(const Location& file) {
  unpacked.count({}, size_of(file));
  const Container& container = *file.container;
  if (container.archive)
    return naming_file(container.shown, [&] { return container.archive->read(file.path); });
  std::ifstream in(original_paths.emplace_back(container.folder / file.path), std::ios::binary);
  if (!in) throw Error(fmt::format("cannot read {}: {}", quote(file.shown()), std::strerror(errno)));
  std::ostringstream text;
  text << in.rdbuf();
  return std::move(text).str();
}

const XmlFile& Sources::xml(const Location& file) {
  if (const auto known = documents.find(file); known != documents.end()) return known->second;
  in_memory.count({}, size_of(file));
  return documents.try_emplace(file, read(file), file.shown()).first->second;
}

}  // namespace aggsim::coordinator::ssp
