#include "coordinator/recovery/host_journal.hpp"

#include <aggsim/error.hpp>

#include "coordinator/common/text_format.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

// A host with few inputs has its replay checked at least this often.
constexpr std::size_t output_bytes_a_block = 16 << 20;
constexpr std::size_t replay_window_bytes = 384 << 10;
constexpr double replay_window_seconds = 0.1;

std::size_t bytes_of(const v1::Signals& signals) {
  return signals.payloads().size() + Signals::overhead * signals.sizes_size();
}

Signals last_up_to(Tag tag, const v1::Signals& inputs) {
  v1::Advance message;
  *message.mutable_inputs() = inputs;
  Advance window;
  wire::read(message, window);
  Signals last;
  std::size_t offset = 0;
  for (const Signal& signal : window.inputs.list) {
    if (signal.tag > tag) break;
    last = {{signal}, window.inputs.payloads.substr(offset, signal.size)};
    offset += signal.size;
  }
  return last;
}

Tag next_in(const v1::Report& report) { return report.has_next() ? wire::read(report.next()) : Tag::never(); }

[[noreturn]] void not_repeatable(const std::string& difference) {
  throw Error("is not repeatable: started again with the same inputs, it " + difference);
}

}  // namespace

std::size_t HostJournal::hash_of_ports(const v1::Ready& ready) {
  std::string bytes;
  for (const v1::Ports& ports : ready.ports()) ports.AppendToString(&bytes);
  return std::hash<std::string>()(bytes);
}

void HostJournal::add_setup(v1::Setup& given, const v1::Ready& answer) {
  setup = std::move(given);
  ports_hash = hash_of_ports(answer);
  input_count = 0;
  for (const v1::Ready::Aggregate& aggregate : answer.aggregates()) {
    if (std::cmp_less(aggregate.ports(), answer.ports_size()))
      input_count += answer.ports(static_cast<int>(aggregate.ports())).inputs_size();
  }
}

void HostJournal::add_connect(v1::Connect& given) {
  digest = OutputDigest(given);
  connect = std::move(given);
}

void HostJournal::add_snapshot(const v1::Snapshot& given) {
  if (given.has_view() && open.next == Tag()) first_view = given;
}

void HostJournal::add_window(v1::Advance& given, const v1::Report& answer) {
  open.next = next_in(answer);
  if (file.is_abandoned()) return;
  // With an open horizon, the last tag may lie past the horizon.
  const Tag supplied = std::max(wire::read(given.horizon()), wire::read(answer.last()).next_microstep());
  open.reached = std::max(open.reached, std::min(open.next, supplied));
  has_open_windows = true;
  digest.add(answer.outputs());
  open_output_bytes += bytes_of(answer.outputs());
  if (open_inputs.sizes().empty() && bytes_of(given.inputs()) >= block_bytes)
    return close_block(given.inputs());
  if (given.has_inputs()) {
    open_inputs.mutable_payloads()->append(given.inputs().payloads());
    given.mutable_inputs()->clear_payloads();
    open_inputs.MergeFrom(given.inputs());
  }
  if (bytes_of(open_inputs) >= block_bytes || open_output_bytes >= output_bytes_a_block) flush();
}

void HostJournal::close_block(const v1::Signals& inputs) {
  open.digest = digest.value();
  open.inputs = inputs.sizes().empty() ? std::nullopt : file.append(inputs);
  blocks.push_back(open);
  has_open_windows = false;
  open_inputs.Clear();
  open_output_bytes = 0;
}

bool HostJournal::flush() {
  if (has_open_windows) close_block(open_inputs);
  return !file.is_abandoned();
}

Signals HostJournal::last_input(Tag tag, const v1::Signals& following) const {
  Signals found = last_up_to(tag, following);
  const JournalFile::Handle handle = file.handle();
  v1::Signals inputs;
  for (auto block = blocks.rbegin(); found.list.empty() && handle && block != blocks.rend(); ++block) {
    if (!block->inputs) continue;
    JournalFile::read(*handle, *block->inputs, inputs);
    found = last_up_to(tag, inputs);
  }
  for (Signal& signal : found.list) {
    if (signal.port >= input_count && connect)
      signal.port = connect->split_inputs(static_cast<int>(signal.port - input_count));
  }
  return found;
}

JournalReplay::JournalReplay(const HostJournal& flushed) : journal(flushed), file(flushed.file.handle()) {}

bool JournalReplay::next_request(v1::Envelope& request) {
  if (stage == Stage::setup) {
    if (journal.setup) *request.mutable_setup() = *journal.setup;
    return journal.setup.has_value();
  }
  if (!journal.connect) return false;
  if (stage == Stage::connect) {
    stage = journal.first_view ? Stage::view : Stage::windows;
    digest = OutputDigest(*journal.connect);
    *request.mutable_connect() = *journal.connect;
    return true;
  }
  if (stage == Stage::view && journal.first_view) {
    *request.mutable_snapshot() = *journal.first_view;
    return true;
  }
  if (block == journal.blocks.size()) return false;
  const HostJournal::Block& entry = journal.blocks[block];
  v1::Advance& window = *request.mutable_advance();
  window.Clear();
  wire::write(entry.reached, *window.mutable_horizon());
  window.set_budget_bytes(replay_window_bytes);
  window.set_budget_seconds(replay_window_seconds);
  if (!next_within_block && entry.inputs) JournalFile::read(*file, *entry.inputs, *window.mutable_inputs());
  return true;
}

void JournalReplay::check(const v1::Envelope& reply) {
  if (reply.has_failure()) not_repeatable("failed where it had not: " + printable(reply.failure().what()));
  if (stage == Stage::windows && reply.has_report()) return check_report(reply.report());
  if (stage == Stage::view && reply.has_results()) {
    stage = Stage::windows;
    return;
  }
  if (stage != Stage::setup || !reply.has_ready()) not_repeatable("answered out of turn");
  if (HostJournal::hash_of_ports(reply.ready()) != journal.ports_hash) not_repeatable("had other ports");
  for (const v1::Ready::Aggregate& aggregate : reply.ready().aggregates()) {
    if (!aggregate.mistakes().empty() && journal.connect)
      not_repeatable("refused its parameters: " + printable(aggregate.mistakes(0).what()));
  }
  stage = Stage::connect;
}

void JournalReplay::check_report(const v1::Report& report) {
  const HostJournal::Block& entry = journal.blocks[block];
  const Tag next = next_in(report);
  digest.add(report.outputs());
  if (next < entry.reached) {
    if (next <= std::exchange(next_within_block, next)) not_repeatable("made no progress");
    return;
  }
  if (digest.value() != entry.digest) not_repeatable("sent other signals than before");
  if (next != entry.next) not_repeatable("had its next event at another time than before");
  next_within_block.reset();
  ++block;
}

}  // namespace aggsim::coordinator
