#include "aggregates/sdk/host/responder.hpp"

#include <aggsim/text.hpp>
#include <cstdio>

#include "aggregates/sdk/host/describe.hpp"
#include "aggregates/sdk/host/view_writer.hpp"
#include "proto/wire/channel.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::host {

void Responder::introduce(v1::Hello& hello) const {
  hello.set_version(wire::protocol_version);
  for (const auto can : {v1::GROUPS, v1::STEPS, v1::REUSE, v1::STOP_LINKS, v1::BANDS, v1::ORIGINS,
                         v1::ARRAY_UNITS, v1::SNAPSHOTS, v1::VIEWS})
    hello.add_capabilities(can);
  for (const AggregateType& type : types) describe_type(type, *hello.add_types());
  for (const TypeSet& set : sets) describe_type_set(set, *hello.add_type_sets());
}

void Responder::clear_reply() {
  // Reuse the buffer of the last report.
  if (outgoing.report().has_outputs())
    report.outputs.payloads.swap(*outgoing.mutable_report()->mutable_outputs()->mutable_payloads());
  outgoing.Clear();
  if (!results_bytes.empty()) std::string().swap(results_bytes);
}

void Responder::answer(v1::Envelope& request) {
  clear_reply();
  try {
    dispatch(request);
  } catch (const std::exception& error) {
    describe_failure(error);
  }
}

const Report* Responder::answer(Advance& request) {
  if (has_reply()) clear_reply();
  try {
    if (!kernel) throw Error("the coordinator sent Advance out of turn");
    advance(request);
    return &report;
  } catch (const std::exception& error) {
    describe_failure(error);
    return nullptr;
  }
}

void Responder::dispatch(v1::Envelope& incoming) {
  if (incoming.has_setup()) return set_up(incoming.setup());
  if (kernel && incoming.has_advance()) return advance(*incoming.mutable_advance());
  if (kernel && incoming.has_connect()) return connect(incoming.connect());
  if (kernel && incoming.has_finish()) return finish(incoming.finish());
  if (kernel && incoming.has_snapshot()) return snapshot(incoming.snapshot());
  if (kernel && incoming.has_find_origin()) return find_origin(incoming.find_origin());
  throw Error("the coordinator sent " + wire::name_of(incoming) + " out of turn");
}

const AggregateType& Responder::type_for(const v1::Setup::Aggregate& wanted) const {
  const auto set = std::ranges::find(sets, wanted.type_set(), &TypeSet::name);
  if (set == sets.end() && !wanted.type_set().empty())
    throw Error("this executable has no set of types " + quote(wanted.type_set()));
  const std::vector<AggregateType>& offered = set != sets.end() ? set->types : types;
  const auto found = std::ranges::find(offered, wanted.type(), &AggregateType::name);
  if (found == offered.end()) throw Error("this executable has no type " + quote(wanted.type()));
  return *found;
}

void Responder::set_up(const v1::Setup& setup) {
  kernel.reset();
  kernel.emplace(kernel::RunSettings{wire::read(setup.clock()), setup.seed(), setup.replication(),
                                     setup.series_rows(), setup.detailed_rows(), setup.trend_rows()});
  ReadyWriter ready(*outgoing.mutable_ready(), setup.describe_attributes());
  std::vector<Setting> params;
  for (const v1::Setup::Aggregate& wanted : setup.aggregates()) {
    params.clear();
    for (const v1::Setting& setting : wanted.params()) params.push_back(wire::read(setting));
    const auto step = wanted.has_step() ? std::optional(wire::read(wanted.step())) : std::nullopt;
    const auto solver = wanted.has_solver() ? std::optional(wanted.solver()) : std::nullopt;
    const kernel::Findings findings =
        kernel->add(type_for(wanted), {wanted.name(), wanted.rank(), step, wanted.folder(), solver}, params);
    ready.add(*kernel->nodes().back(), findings);
  }
  for (kernel::Node* solver : kernel->join_solvers()) ready.amend(*solver, solver->set_up_members());
}

void Responder::connect(const v1::Connect& links) {
  for (const std::uint32_t input : links.split_inputs()) kernel->split_input(input);
  for (const v1::Connect::Output& output : links.outputs()) {
    if (output.only_recorded()) {
      kernel->record_output(output.port());
      continue;
    }
    const auto stop_delay =
        output.has_stop_delay() ? std::optional(wire::read(output.stop_delay()).since_start()) : std::nullopt;
    kernel->link_output(output.port(), output.reported(), output.leaves(), stop_delay);
    if (output.has_longest_transit())
      kernel->track_in_flight(output.port(), wire::read(output.longest_transit()).since_start());
  }
  for (const std::uint32_t input : links.linked_inputs()) kernel->link_input(input);
  for (const v1::Connect::Link& link : links.inner_links()) {
    const Conversion conversion = link.has_scale() ? Conversion{link.scale(), link.offset()} : Conversion();
    if (link.coupled() && kernel->couple(link.output(), link.input(), conversion)) continue;
    kernel->link_inside(link.output(), link.input(), wire::read(link.delay()).since_start(), conversion);
  }
}

void Responder::advance(v1::Advance& message) {
  wire::read(message, window);
  advance(window);
  wire::write(report, *outgoing.mutable_report());
}

void Responder::advance(Advance& request) {
  try {
    kernel->advance(request, report);
  } catch (kernel::RunError& error) {
    kernel->catch_up(error, report);
    wire::write(report, *outgoing.mutable_failure()->mutable_progress());
    if (kernel->history() != nullptr)
      outgoing.mutable_failure()->mutable_progress()->set_last_view(view_after_failure());
    throw;
  }
}

void Responder::finish(const v1::Finish& message) {
  kernel->finish(wire::read(message.end()));
  results_bytes = serialise_results(*kernel, message);
  // What the aggregates write, also as they are destroyed, is out before the run is seen to end.
  kernel.reset();
  std::fflush(nullptr);
  outgoing.mutable_results();
}

void Responder::snapshot(const v1::Snapshot& message) {
  v1::Results& results = *outgoing.mutable_results();
  const Time time = wire::read(message.time());
  if (!message.has_view()) {
    return kernel->inspect_at(
        time, [&](const kernel::Node& node) { describe_outcome(node, *results.add_aggregates()); });
  }
  ViewWriter view(message.view(), kernel->watch(message.view().remembered_moves()), results);
  kernel->inspect_at(time, [&](const kernel::Node& node) { view.add(node); });
  view.add_moves();
}

// Each aggregate is shown at its own clock.
std::string Responder::view_after_failure() {
  v1::View all;
  all.set_is_last(true);
  v1::Results results;
  ViewWriter view(all, *kernel->history(), results);
  for (const auto& node : kernel->nodes()) view.add(*node, node->served_by->has_thrown);
  view.add_moves();
  return results.SerializeAsString();
}

void Responder::find_origin(const v1::FindOrigin& question) {
  outgoing.mutable_origin()->set_place(as_utf8(kernel->origin_of(question.entity())));
}

void Responder::describe_failure(const std::exception& error) {
  std::fflush(nullptr);
  v1::Failure& failure = *outgoing.mutable_failure();
  failure.set_what(as_utf8(error.what()));
  if (const auto* located = dynamic_cast<const kernel::RunError*>(&error)) {
    failure.set_aggregate(located->aggregate);
    wire::write(located->tag, *failure.mutable_tag());
    for (const std::string& name : located->looping) failure.add_restless(name);
    if (located->sender) failure.set_sender(*located->sender);
    failure.set_entity(located->entity);
    failure.set_origin(as_utf8(kernel->origin_of(located->entity)));
  }
}

}  // namespace aggsim::host
