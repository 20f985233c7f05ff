#pragma once

#include <deque>

#include "coordinator/recovery/crash_locator.hpp"
#include "coordinator/recovery/host_journal.hpp"

namespace aggsim::coordinator {

// Stands between a run and the processes that serve one of its hosts in turn, so that the run sees one host
// that never dies. It has no socket or process.
class RecoverableHost {
 public:
  // What is known of the place at which a process died.
  struct Death {
    std::optional<CrashLocator::Place> place;
    bool is_repeated = false;
  };

  RecoverableHost(JournalFile& file, std::size_t bytes_a_block) : journal(file, bytes_a_block) {}

  // Keeps the run's request until it is answered. An Advance is swapped for an earlier one, to save a copy.
  void add_request(v1::Envelope& request);
  // The next message for the process, or null if none is due. It lasts until the next call. Throws Error,
  // with words that follow the host's name.
  v1::Envelope* next_message();
  // True if the run is to have the reply. Throws as above.
  bool take_reply(const v1::Envelope& reply);

  // See CrashLocator::note_death.
  Death note_death(bool from_outside, bool last_try);
  // For a new process. False if the journal has been abandoned.
  bool start_replay();
  // Of a host that died at that tag.
  Signals last_input(Tag tag);

  bool is_replaying() const { return replay.has_value(); }
  bool has_finished() const { return finished; }

 private:
  void drop_request();

  HostJournal journal;
  CrashLocator locator;
  std::optional<JournalReplay> replay;
  std::deque<v1::Envelope> requests;
  v1::Envelope spare;    // An answered request, whose buffers are reused.
  v1::Envelope message;  // One that is not among the requests.
  bool awaits_reply = false;
  bool finished = false;
};

}  // namespace aggsim::coordinator
