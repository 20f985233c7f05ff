#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <string>
#include <string_view>

// A layout of signals that compresses well and quickly (a shuffle filter). The first bytes of all rows come
// first, then their second bytes, and so on, so that what rows have in common becomes long runs.
namespace aggsim::coordinator {

// They must be inputs, at least one, with columns of one length.
void to_byte_planes(const v1::Signals& inputs, std::string& bytes);
void from_byte_planes(std::string_view bytes, v1::Signals& inputs);

}  // namespace aggsim::coordinator
