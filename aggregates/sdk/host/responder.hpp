#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <aggsim/serve.hpp>

#include "aggregates/sdk/kernel/kernel.hpp"

namespace aggsim::host {

// A host's side of the protocol, whatever carries its messages: it turns each request into calls of the
// kernel.
class Responder {
 public:
  // Both must outlive it.
  Responder(const std::vector<AggregateType>& served, const std::vector<TypeSet>& further)
      : types(served), sets(further) {}

  // Fills in all but the host's name and token.
  void introduce(v1::Hello& hello) const;
  // It may take the request's contents. After a reply that is a Failure, nothing more may be asked.
  void answer(v1::Envelope& request);
  // The same for an Advance. If it gives null, the reply is a Failure.
  const Report* answer(Advance& request);

  bool has_reply() const { return outgoing.body_case() != v1::Envelope::BODY_NOT_SET; }
  v1::Envelope& reply() { return outgoing; }
  // Serialised envelopes that are to be merged into the reply; see serialise_results.
  std::string_view rest_of_reply() const { return results_bytes; }

 private:
  void clear_reply();
  void dispatch(v1::Envelope& incoming);
  const AggregateType& type_for(const v1::Setup::Aggregate& wanted) const;
  void set_up(const v1::Setup& setup);
  void connect(const v1::Connect& links);
  void advance(v1::Advance& message);
  void advance(Advance& request);
  void finish(const v1::Finish& message);
  void snapshot(const v1::Snapshot& message);
  std::string view_after_failure();
  void find_origin(const v1::FindOrigin& question);
  void describe_failure(const std::exception& error);

  const std::vector<AggregateType>& types;
  const std::vector<TypeSet>& sets;
  std::optional<kernel::Kernel> kernel;
  v1::Envelope outgoing;
  std::string results_bytes;
  Advance window;
  Report report;
};

}  // namespace aggsim::host
