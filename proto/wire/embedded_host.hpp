#pragma once

#include <aggsim/v1/protocol.pb.h>

namespace aggsim::wire {

// A host inside the coordinator's own process. It gets and gives the messages of the protocol by plain calls.
class EmbeddedHost {
 public:
  virtual ~EmbeddedHost() = default;

  virtual void introduce(v1::Hello& hello) const = 0;
  // Gives whether the request has a reply, which may be a Failure. It may take the request's contents.
  virtual bool answer(v1::Envelope& request, v1::Envelope& reply) = 0;
};

// The module of the standard types, by its path in the installed tree. It exports a function of this type and
// name, whose result the caller owns.
inline constexpr const char* embedded_host_module = "lib/aggsim/embedded_host.so";
inline constexpr const char* embedded_host_symbol = "aggsim_new_embedded_host";
using NewEmbeddedHost = EmbeddedHost*();

}  // namespace aggsim::wire
