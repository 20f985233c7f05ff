#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/error.hpp>
#include <aggsim/observer.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace aggsim {

// A model that a program drives through its outer ports. docs/library.md is the manual.
//
// Its hosts are child processes, which end with this object, or with this process. Several simulations can
// work at once; each must be called by one thread at a time. A wrong argument throws Error and changes
// nothing.
class Simulation {
 public:
  // The model has mistakes, a line for each. Nothing has been run.
  struct ModelError : Error {
    using Error::Error;
  };
  // The run has failed. Only `reset` can follow.
  struct RunError : Error {
    using Error::Error;
  };
  // The stop token has been triggered. After `advance`, `finish` gives the results so far.
  struct Interrupted : Error {
    using Error::Error;
  };

  // A model in YAML or JSON. Messages call it `name`, and its relative paths start in that file's folder.
  struct ModelText {
    std::string text;
    std::string name = "model.yaml";
  };

  // A plain value, such as `"open"` or `[1, 2]`; a new entity's attributes, such as `{"size": 2}`; or else
  // Protocol Buffers' JSON of the whole message.
  struct Json {
    std::string text;
  };
  struct Serialised {
    std::string type;  // The message's full name.
    std::string bytes;
  };
  using Value = std::variant<double, Json, Serialised>;

  struct Signal {
    Time time;
    double number = 0;  // Of a real, a whole number or a truth value. Else NaN.
    std::string json;   // Of the whole message. Empty for a real.
    std::string bytes;
  };

  struct Port {
    std::string name;
    std::string type;  // Such as "aggsim.v1.Real".
    std::string unit;
  };

  using Assignments = std::map<std::string, std::string>;
  using Inputs = std::map<std::string, Value>;

  struct Options {
    // Each of these is as the option of `aggsim run` with that name.
    Assignments set;
    std::optional<std::uint64_t> seed;
    std::uint64_t replication = 1;
    std::optional<std::string> until;
    std::optional<std::string> step;
    std::string group;
    std::string trace;
    std::optional<double> realtime;
    std::optional<double> connect_timeout;
    std::uint64_t restarts = 0;
    std::optional<double> journal_limit;
    std::string transport;

    Inputs inputs;                       // Sent at the very start of time 0, as a table's first row would be.
    std::string records;                 // A folder for the model's records. Without it none is written.
    std::size_t kept_bytes = 64U << 20;  // For the signals that wait for `take`, over all outputs.
    bool in_process = false;  // Standard types other than FMUs run in this process, on the calling thread.
    Assignments environment;  // For every host, unless its `env` has that name.

    std::stop_token stop;
    std::shared_ptr<Observer> observer;
    std::string install;  // The tree with bin/aggsim-host. By default, the one that has this library.
  };

  // What `reset` changes, for this run and the later ones. With `set`, the model's files are read again.
  struct Changes {
    std::optional<std::uint64_t> seed;
    std::optional<std::uint64_t> replication;
    Assignments set;
    Inputs inputs;
  };

  // By statistic and figure, such as "desk.wait" and "mean". A figure with no data has no value.
  using Statistics = std::map<std::string, std::map<std::string, std::optional<double>>>;

  struct Snapshot {
    Statistics statistics;
    std::vector<std::string> unavailable;  // Hosts that have no snapshots, and whose statistics are missing.
  };

  struct Results {
    std::string ended;  // "until", "stop", "idle" or "interrupted".
    Statistics statistics;
    std::vector<std::string> warnings;
    std::string json;                  // As `aggsim run --json` prints it.
    std::string summary;               // As `aggsim run` prints it.
    std::string table;                 // As statistics.csv.
    std::vector<std::string> records;  // The names of the model's.
  };

  // These start the hosts, and return when time 0 has been served.
  explicit Simulation(const std::string& model_path);
  Simulation(const std::string& model_path, Options options);
  Simulation(const ModelText& model, Options options);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  const Clock& clock() const;
  std::vector<Port> inputs() const;
  std::vector<Port> outputs() const;
  // Those of the top file that have one value and no list or map, as text.
  Assignments parameters() const;

  // All up to and including this time has been served.
  Time now() const;
  // False once the run has reached its end, has been finished or interrupted, or has failed.
  bool running() const;

  // The value arrives at `now`, after all that has been served, when the run next advances.
  void send(std::string_view input, const Value& value);
  // These stop at the end of the run. A text is as in a model file: "90 s", or a number of clock units.
  void advance(Duration by);
  void advance(std::string_view by);
  void advance_to(Time time);
  void advance_to(std::string_view time);
  // The output's last signal, if it has sent any.
  std::optional<Signal> get(std::string_view output) const;
  // How many it has sent in this run.
  std::uint64_t count(std::string_view output) const;
  // All its signals since the last `take`. Throws Error, once, if some did not fit `kept_bytes`.
  std::vector<Signal> take(std::string_view output);

  // The statistics at `now`. Taking them changes nothing.
  Snapshot statistics();
  // Ends the run at `now`. A second call gives the same results.
  const Results& finish();
  // Starts over, in the same processes. With no change, the run repeats itself.
  void reset();
  void reset(const Changes& changes);

 private:
  class Implementation;
  std::unique_ptr<Implementation> self;
};

}  // namespace aggsim
