#pragma once

#include "coordinator/recovery/journal_file.hpp"
#include "coordinator/recovery/output_digest.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// All that one host has been given in a run and has answered, and a digest of those answers. Windows are
// merged into blocks, since it makes no difference to a host where they end.
class HostJournal {
 public:
  struct Block {
    std::optional<JournalFile::Extent> inputs;
    // The host had all inputs before this tag, and had reported all that it sent before it and nothing else.
    Tag reached;
    Tag next;
    std::uint64_t digest = 0;
  };

  // A block is written once its inputs take `bytes_a_block`. `target` must outlive it.
  HostJournal(JournalFile& target, std::size_t bytes_a_block) : file(target), block_bytes(bytes_a_block) {}

  // These may take the contents of what the host was given.
  void add_setup(v1::Setup& given, const v1::Ready& answer);
  void add_connect(v1::Connect& given);
  // One that asks for a View before the first window makes the host remember its signals, so it is kept.
  void add_snapshot(const v1::Snapshot& given);
  // Throws Error for a tag that no correct host gives.
  void add_window(v1::Advance& given, const v1::Report& answer);
  // Writes what is still in memory. False if the journal has been abandoned.
  bool flush();

  // The tag that the host said it would serve next.
  Tag next() const { return open.next; }
  // The last at or before `tag`, if any, among the written inputs and those of a window that follows them.
  // Its port is as Ready numbers it.
  Signals last_input(Tag tag, const v1::Signals& following) const;

 private:
  friend class JournalReplay;

  static std::size_t hash_of_ports(const v1::Ready& ready);
  void close_block(const v1::Signals& inputs);

  JournalFile& file;
  std::size_t block_bytes;
  std::optional<v1::Setup> setup;
  std::size_t ports_hash = 0;
  std::uint32_t input_count = 0;
  std::optional<v1::Connect> connect;
  std::optional<v1::Snapshot> first_view;
  std::vector<Block> blocks;
  OutputDigest digest;
  // The block that is being filled.
  Block open;
  bool has_open_windows = false;
  v1::Signals open_inputs;
  std::size_t open_output_bytes = 0;
};

// Brings a new process to where a journal ends, and checks that it does what the old one did.
class JournalReplay {
 public:
  // `flushed` must outlive it, and not change meanwhile.
  explicit JournalReplay(const HostJournal& flushed);

  // Fills in the next message for the host. False if there is no more. Throws Error.
  bool next_request(v1::Envelope& request);
  // Throws Error, with words that follow the host's name, if it is not what the old process said.
  void check(const v1::Envelope& reply);

 private:
  enum class Stage { setup, connect, view, windows };

  void check_report(const v1::Report& report);

  const HostJournal& journal;
  JournalFile::Handle file;
  Stage stage = Stage::setup;
  std::size_t block = 0;
  std::optional<Tag> next_within_block;  // Set once the block's inputs have been given.
  OutputDigest digest;
};

}  // namespace aggsim::coordinator
