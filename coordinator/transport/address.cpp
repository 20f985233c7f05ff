#include "coordinator/transport/address.hpp"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <array>
#include <charconv>
#include <memory>

namespace aggsim::coordinator {
namespace {

TcpAddress numeric(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return {};
  }
  return {host.data(), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

// Debian gives a machine's own name a loopback address, which no other machine can reach it by.
bool is_own_name_on_loopback(const std::string& name, const std::string& number) {
  if (name == number || lower(name).starts_with("localhost") ||
      !(number.starts_with("127.") || number == "::1"))
    return false;
  std::array<char, NI_MAXHOST> own{};
  gethostname(own.data(), own.size() - 1);
  const auto first_label = [](std::string_view text) { return lower(text.substr(0, text.find('.'))); };
  return number == "127.0.1.1" || first_label(name) == first_label(own.data());
}

}  // namespace

TcpAddress TcpAddress::parse(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest.starts_with("tcp://")) rest.remove_prefix(6);
  const std::size_t colon = rest.rfind(':');
  const std::string_view digits = colon == std::string_view::npos ? "" : rest.substr(colon + 1);
  std::string_view host = rest.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  TcpAddress address{std::string(host == "*" ? "" : host)};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), address.port);
  if (error != std::errc() || end != digits.data() + digits.size() || (address.is_ipv6() && !bracketed)) {
    throw Error(
        quote(text) +
        " is not HOST:PORT; write one such as node7:5000 or [::1]:5000, with port 0 for any free one");
  }
  return address;
}

TcpAddress TcpAddress::resolved() const {
  if (host.empty()) return *this;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int code = getaddrinfo(host.c_str(), nullptr, &hints, &first); code != 0) {
    throw Error(fmt::format("cannot find the address of {}: {}; name this machine, or one of its addresses",
                            quote(host), gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> found(first, &freeaddrinfo);
  const addrinfo* chosen = first;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = first;
  const std::string number = numeric(chosen->ai_addr, chosen->ai_addrlen).host;
  const bool every = number == "0.0.0.0" || number == "::" || is_own_name_on_loopback(host, number);
  return {every ? "" : number, port};
}

std::string TcpAddress::endpoint() const {
  if (is_ipv6()) return fmt::format("tcp://[{}]:{}", host, port);
  return fmt::format("tcp://{}:{}", host.empty() ? "*" : host, port);
}

bool TcpAddress::accepted(int connection) const {
  sockaddr_storage own{};
  auto* address = reinterpret_cast<sockaddr*>(&own);
  socklen_t size = sizeof own;
  return getsockname(connection, address, &size) == 0 && own.ss_family != AF_UNIX &&
         numeric(address, size).port == port;
}

std::string own_address() {
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> all(first, &freeifaddrs);
  for (const ifaddrs* one = first; one != nullptr; one = one->ifa_next) {
    const bool leads_out = (one->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING;
    if (leads_out && one->ifa_addr != nullptr && one->ifa_addr->sa_family == AF_INET)
      return numeric(one->ifa_addr, sizeof(sockaddr_in)).host;
  }
  return "127.0.0.1";
}

}  // namespace aggsim::coordinator
