#pragma once

#include <cstdint>
#include <string_view>

#include "proto/core/fields.hpp"

// What routing knows of a link both ways. See LoanRequest and LoanGrant in types.proto.
namespace aggsim::loans {

inline constexpr std::string_view request_type = "aggsim.v1.LoanRequest";
inline constexpr std::string_view grant_type = "aggsim.v1.LoanGrant";

// Whereabouts names the holder of a loan without an entity by the loan's id, with this bit set.
inline constexpr std::uint64_t no_entity_bit = std::uint64_t{1} << 63;

// Throws Error for bytes that are no LoanGrant.
inline std::uint64_t loan_of_grant(std::string_view bytes) {
  std::uint64_t loan = 0;
  for (fields::Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == fields::key(1, fields::fixed64)) {
      loan = reader.fixed<std::uint64_t>();
    } else {
      reader.skip(field);
    }
  }
  return loan;
}

}  // namespace aggsim::loans
