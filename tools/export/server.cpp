#include "tools/export/server.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <cmath>
#include <filesystem>
#include <utility>

#include "tools/export/binary/protocol.h"
#include "tools/export/exported_model.hpp"

namespace aggsim::fmu_export {
namespace {

template <class Plain>
std::string bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Plain>
Plain take_plain(std::string_view& bytes) {
  Plain value{};
  if (bytes.size() < sizeof value) throw Error("the FMU's binary sent a malformed request");
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

ExportedModel::Value take_value(std::uint32_t type, std::string_view& bytes) {
  if (type == fmu_float64) return take_plain<double>(bytes);
  if (type == fmu_int32) return std::int64_t{take_plain<std::int32_t>(bytes)};
  if (type == fmu_int64) return take_plain<std::int64_t>(bytes);
  if (type == fmu_bool8) return take_plain<std::uint8_t>(bytes) != 0;
  if (type == fmu_bool32) return take_plain<std::int32_t>(bytes) != 0;
  std::string text(bytes.substr(0, bytes.find('\0')));
  bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
  return text;
}

std::string encode_as(std::uint32_t type, const ExportedModel::Value& value, const Variable& variable) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const auto* truth = std::get_if<bool>(&value);
  if (const auto* real = std::get_if<double>(&value); real != nullptr && type == fmu_float64)
    return bytes_of(*real);
  if (const auto* text = std::get_if<std::string>(&value); text != nullptr && type == fmu_text)
    return text->substr(0, text->find('\0')) + '\0';
  if (truth != nullptr && type == fmu_bool8) return bytes_of(*truth);
  if (truth != nullptr && type == fmu_bool32) return bytes_of(std::int32_t{*truth ? 1 : 0});
  if (whole != nullptr && type == fmu_int64) return bytes_of(*whole);
  if (whole == nullptr || type != fmu_int32) throw Error(quote(variable.name) + " has another type");
  if (!std::in_range<std::int32_t>(*whole))
    throw Error(fmt::format("{} is {}, which does not fit an integer of FMI 2; export with --fmi 3",
                            quote(variable.name), *whole));
  return bytes_of(static_cast<std::int32_t>(*whole));
}

// The socket to the FMU's binary. What the simulation says goes to the importer's log.
class Importer : public Observer {
 public:
  Importer(int connected, const std::stop_token& signalled) : socket(connected), outer_stop(signalled) {}

  void on_message(std::string_view line) override {
    send_message(fmu_log + (line.starts_with("warning: ") ? fmu_warning : fmu_ok), line);
  }
  void on_poll() override {
    pollfd closed{socket, POLLRDHUP, 0};
    if (poll(&closed, 1, 0) > 0 || outer_stop.stop_requested()) stop.request_stop();
  }

  void send_message(std::uint32_t code, std::string_view bytes) const {
    const std::string message =
        bytes_of(FmuHeader{code, static_cast<std::uint32_t>(bytes.size())}).append(bytes);
    send(socket, message.data(), message.size(), MSG_NOSIGNAL);
  }

  // False once the importer has gone.
  bool receive(FmuHeader& header, std::string& bytes) {
    constexpr int poll_ms = 200;
    for (pollfd readable{socket, POLLIN, 0}; poll(&readable, 1, poll_ms) <= 0;) {
      if (outer_stop.stop_requested()) return false;
    }
    if (recv(socket, &header, sizeof header, MSG_WAITALL) != sizeof header) return false;
    bytes.resize(header.size);
    return bytes.empty() || recv(socket, bytes.data(), bytes.size(), MSG_WAITALL) == std::ssize(bytes);
  }

  std::stop_source stop;

 private:
  int socket;
  std::stop_token outer_stop;
};

std::string access_variables(ExportedModel& model, bool sets, std::string_view bytes) {
  const auto [type, count] = take_plain<FmuAccess>(bytes);
  std::vector<std::uint32_t> references;
  while (references.size() < count) references.push_back(take_plain<std::uint32_t>(bytes));
  std::string answer;
  for (const std::uint32_t reference : references) {
    if (sets) {
      model.set(reference, take_value(type, bytes));
    } else {
      answer += encode_as(type, model.get(reference), model.variable(reference));
    }
  }
  return answer;
}

std::string answer_request(ExportedModel& model, std::uint32_t request, std::string_view bytes,
                           Importer& importer) {
  if (request == fmu_get || request == fmu_set) return access_variables(model, request == fmu_set, bytes);
  if (request == fmu_do_step) {
    const auto [start, length] = take_plain<FmuTimes>(bytes);
    const bool is_whole = model.do_step(start, length);
    return bytes_of(is_whole ? FmuStepEnd{start + length, 0} : FmuStepEnd{model.seconds(), 1});
  }
  if (request == fmu_set_times) {
    const auto [start, stop] = take_plain<FmuTimes>(bytes);
    model.set_times(start, std::isnan(stop) ? std::nullopt : std::optional(stop));
  } else if (request == fmu_enter_initialisation) {
    model.enter_initialisation();
  } else if (request == fmu_exit_initialisation) {
    model.exit_initialisation();
  } else if (request == fmu_terminate) {
    importer.on_message(model.terminate());
  } else if (request == fmu_reset) {
    model.reset();
  } else {
    throw Error("the FMU was exported by a later release of aggsim; install that one");
  }
  return "";
}

}  // namespace

void serve_fmu(const std::string& resources, int socket, const coordinator::EngineContext& context) {
  int type = 0;
  if (socklen_t size = sizeof type; getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
    throw Error("only an exported FMU starts this command; to make one, see aggsim export --help");
  const auto importer = std::make_shared<Importer>(socket, context.stop);
  std::optional<ExportedModel> model;
  FmuHeader header{};
  for (std::string bytes; importer->receive(header, bytes);) {
    try {
      if (!model) {
        model.emplace(std::filesystem::absolute(resources), bytes,
                      Simulation::Options{.stop = importer->stop.get_token(),
                                          .observer = importer,
                                          .install = std::filesystem::path(context.programs).parent_path()});
        importer->send_message(fmu_ok, "");
      } else {
        importer->send_message(fmu_ok, answer_request(*model, header.code, bytes, *importer));
      }
    } catch (const std::exception& error) {
      importer->send_message(fmu_log + fmu_error, error.what());
      importer->send_message(fmu_error, "");
    }
  }
}

}  // namespace aggsim::fmu_export
