#include "coordinator/model/inclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "coordinator/model/limits.hpp"
#include "coordinator/model/translation.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// Absolute and without links, as far as it exists.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path.empty() ? "." : path, error);
  const fs::path result = fs::weakly_canonical(whole, error);
  return error ? whole : result;
}

std::string similar_file(const fs::path& path) {
  constexpr std::size_t most_compared = 1000;
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(resolved(path.parent_path()), error);
       at != fs::directory_iterator() && names.size() < most_compared; at.increment(error)) {
    const fs::path extension = at->path().extension();
    if (extension == ".yaml" || extension == ".yml") names.push_back(at->path().filename());
  }
  std::ranges::sort(names);
  const std::string nearest = suggest(path.filename().string(), names);
  return nearest.ends_with('?') ? nearest : "";
}

void check_file_size(const std::string& bytes, const std::string& shown) {
  if (bytes.size() > limits::file_bytes) {
    throw Error(
        fmt::format("the model file {} is larger than the limit of {} MiB; use `count`, `model` or a CSV "
                    "table for what repeats",
                    quote(shown), limits::file_bytes / limits::mebibyte));
  }
}

void check_chain(const Inclusion& parent, const Outline& outline, const std::string& shown) {
  std::size_t depth = 0;
  std::string chain = shown;
  for (const Inclusion* outer = &parent; outer != nullptr; outer = outer->parent, ++depth) {
    chain.insert(0, outer->file->path + " -> ");
    if (&outer->outline == &outline) {
      throw Error(
          fmt::format("{} includes itself ({}); remove one of these `model` lines", quote(shown), chain));
    }
  }
  if (depth > limits::submodel_depth) {
    throw Error(
        fmt::format("submodels are nested more than {} deep, which is the limit", limits::submodel_depth));
  }
}

}  // namespace

std::string read_model_file(const fs::path& path, const std::string& shown) {
  const auto unreadable = [&](int code) {
    return Error(fmt::format("cannot read the model file {}: {}{}", quote(shown), std::strerror(code),
                             code == ENOENT ? similar_file(path) : ""));
  };
  std::ifstream in(path, std::ios::binary);
  if (!in) throw unreadable(errno);
  std::string bytes;
  std::array<char, 65536> block;
  while (in.read(block.data(), block.size()) || in.gcount() > 0) {
    bytes.append(block.data(), in.gcount());
    check_file_size(bytes, shown);
  }
  if (in.bad()) throw unreadable(errno);
  return bytes;
}

std::shared_ptr<const SourceFile> ModelFiles::top_file(
    const std::string& path, const std::shared_ptr<const Translation>& translation) {
  const fs::path shown = translation ? fs::path(path) / Translation::top_file : fs::path(path);
  const bool is_elsewhere = translation && !translation->folder.empty();
  return std::make_shared<SourceFile>(
      SourceFile{.path = shown,
                 .folder = is_elsewhere ? translation->folder : resolved(shown.parent_path()).string(),
                 .translation = translation});
}

Inclusion* ModelFiles::open_top(const std::shared_ptr<const SourceFile>& file) {
  try {
    const Outline* outline = outline_of(
        file->translation ? fs::path(file->folder) / Translation::top_file : fs::path(file->path), file);
    if (outline == nullptr) return nullptr;
    return &inclusions.try_emplace({}, file, *outline, nullptr, mistakes).first->second;
  } catch (const Error& error) {
    mistakes.add({file, 0}, error.what());
    return nullptr;
  }
}

Inclusion& ModelFiles::include(const Inclusion& parent, const YamlNode& node, const std::string& path,
                               const std::string& folder) {
  const Located& found = locate(parent, node.line, path, folder);
  if (found.outline == nullptr) throw AlreadyReported{};
  const std::tuple key(&parent, &node, &found);
  if (const auto known = inclusions.find(key); known != inclusions.end()) return known->second;
  check_chain(parent, *found.outline, found.shown);
  auto file = std::make_shared<SourceFile>(
      SourceFile{found.shown, found.folder, parent.file, node.line, parent.file->translation});
  return inclusions.try_emplace(key, std::move(file), *found.outline, &parent, mistakes).first->second;
}

const ModelFiles::Located& ModelFiles::locate(const Inclusion& parent, int line, const std::string& path,
                                              const std::string& folder) {
  if (const auto known = located.find({folder, path}); known != located.end()) return known->second;
  const fs::path whole = fs::path(folder) / path;
  const fs::path from_parent =
      fs::path(path).is_absolute() ? whole : whole.lexically_relative(parent.file->folder);
  const std::string shown = (fs::path(parent.file->path).parent_path() / from_parent).lexically_normal();
  std::error_code ignored;
  // Opening a pipe would wait for good.
  if (fs::is_other(whole, ignored))
    throw Error(quote(shown) + " is not an ordinary file, so it cannot be a model");
  const auto file = std::make_shared<SourceFile>(
      SourceFile{shown, resolved(whole.parent_path()), parent.file, line, parent.file->translation});
  return located[{folder, path}] = Located{shown, file->folder, outline_of(whole, file)};
}

std::string ModelFiles::text_of(const fs::path& path, const SourceFile& file) const {
  if (top_text != nullptr && !file.included_by) {
    check_file_size(*top_text, file.path);
    return *top_text;
  }
  if (sources == nullptr) return read_model_file(path, file.path);
  const SourceFile* top = &file;
  while (top->included_by) top = top->included_by.get();
  const auto found = sources->find(resolved(path).lexically_proximate(top->folder));
  if (found != sources->end()) return found->second;
  // It was read through a symbolic link, such as /dev/stdin.
  if (top == &file && sources->size() == 1) return sources->begin()->second;
  throw Error("the model file " + quote(file.path) + " is not among those that were saved");
}

const Outline* ModelFiles::outline_of(const fs::path& path, const std::shared_ptr<const SourceFile>& file) {
  const std::string identity = resolved(path);
  auto known = outlines.find(identity);
  if (known == outlines.end()) {
    known = outlines.emplace(identity, read_outline(text_of(path, *file), file, mistakes)).first;
    read_paths.push_back(identity);
  }
  return known->second.get();
}

}  // namespace aggsim::coordinator
