#pragma once

#include <filesystem>
#include <memory>
#include <thread>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/results/result.hpp"

namespace aggsim::coordinator::capture {

// "cell[2].work.capture". A name that is too long for a file is cut short, and told apart by its rank.
std::string file_name_of(const Model& model, std::uint32_t aggregate);

// Writes the captures of one run, as it goes.
class Capturer {
 public:
  // Makes a run with `options` write a file in `folder` for each of `options.captured`. The model and this
  // object must outlive that run.
  Capturer(const Model& running, const std::filesystem::path& model_file, std::filesystem::path out_folder,
           RunOptions& options);
  ~Capturer();

  // Completes the files, and gives their paths. A file that could not be written has not disturbed the run:
  // it is left cut short, and its Error is added to `faults`.
  std::vector<std::string> finish(const RunResult& result, std::vector<std::string>& faults);

 private:
  class Recording;

  void start(const std::vector<std::uint32_t>& captured, const Deployment& deployment, HostSet& host_set);

  const Model& model;
  std::filesystem::path model_path;
  std::filesystem::path folder;
  std::vector<std::shared_ptr<Recording>> recordings;
  std::jthread flusher;  // So that a coordinator that is killed loses only its last moments.
};

}  // namespace aggsim::coordinator::capture
