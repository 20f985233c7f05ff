#pragma once

#include <memory>

#include "coordinator/hosts/host.hpp"

namespace aggsim::coordinator {

class JournalFile;

// Decides whether a lost host is started again, and keeps the run's journal and its count of restarts.
class RestartPolicy {
 public:
  // `launch` must outlive it. The journal lies in `folder`.
  RestartPolicy(const LaunchOptions& launch, const std::string& folder);
  ~RestartPolicy();

  // Gives each host an empty journal, if restarts are allowed.
  void begin_run(const std::vector<std::unique_ptr<Host>>& hosts);
  // True if the host is to be started again; its replay then waits for the new process. If not, `fault` is
  // told why.
  bool allows(Host& host, HostFault& fault);
  // Says so, once, if the journal has been abandoned.
  void check_journal();
  // Both are of the time since the last report was taken.
  std::uint32_t count() const { return report.restarts; }
  RestartReport take_report() { return std::exchange(report, {}); }

 private:
  bool may_try_again(Host& host, const HostFault& fault) const;

  const LaunchOptions& options;
  std::unique_ptr<JournalFile> journal;
  RestartReport report;
  bool has_refused = false;  // The run is then failing.
};

}  // namespace aggsim::coordinator
