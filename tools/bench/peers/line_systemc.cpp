// The line workload as SystemC method processes: line_systemc CUSTOMERS. Prints customers a second.
// Modules hand customers on by a plain call, and keep only the sums of waits and of ages.
#include <chrono>
#include <cstdio>
#include <deque>
#include <random>
#include <string>
#include <systemc>

namespace {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

struct Customer {
  sc_time created;
  sc_time arrived;
};

struct Receiver {
  virtual void take(Customer customer) = 0;

 protected:
  ~Receiver() = default;
};

class Exponential {
 public:
  Exponential(double mean, unsigned seed) : bits(seed), law(1 / mean) {}
  sc_time operator()() { return {law(bits), sc_core::SC_SEC}; }

 private:
  std::mt19937_64 bits;
  std::exponential_distribution<> law;
};

struct Source : sc_core::sc_module {
  SC_HAS_PROCESS(Source);
  Source(const sc_core::sc_module_name& /*name*/, long customers, Receiver& to) : left(customers), next(to) {
    SC_METHOD(create);
    sensitive << due;
    dont_initialize();
    due.notify(gap());
  }
  void create() {
    next.take({sc_time_stamp(), {}});
    if (--left > 0) due.notify(gap());
  }

  long left;
  Receiver& next;
  sc_core::sc_event due;
  Exponential gap{1, 0};
};

struct Station : sc_core::sc_module, Receiver {
  SC_HAS_PROCESS(Station);
  Station(const sc_core::sc_module_name& /*name*/, unsigned seed, Receiver& to)
      : next(to), service(0.8, seed) {
    SC_METHOD(finish);
    sensitive << done;
    dont_initialize();
  }
  void take(Customer customer) override {
    line.push_back({customer.created, sc_time_stamp()});
    if (line.size() == 1) start();
  }
  void start() {
    waits += (sc_time_stamp() - line.front().arrived).to_seconds();
    done.notify(service());
  }
  void finish() {
    next.take(line.front());
    line.pop_front();
    if (!line.empty()) start();
  }

  Receiver& next;
  std::deque<Customer> line;
  sc_core::sc_event done;
  Exponential service;
  double waits = 0;
};

struct Sink final : Receiver {
  void take(Customer customer) override {
    ++arrived;
    ages += (sc_time_stamp() - customer.created).to_seconds();
  }

  double arrived = 0;
  double ages = 0;
};

}  // namespace

int sc_main(int argc, char** argv) {
  if (argc != 2) return 2;
  sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
  Sink sink;
  Station third("third", 3, sink);
  Station second("second", 2, third);
  Station first("first", 1, second);
  Source door("door", std::stol(argv[1]), first);
  const auto start = std::chrono::steady_clock::now();
  sc_core::sc_start();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("mean age %.2f, customers a second %.0f\n", sink.ages / sink.arrived,
              sink.arrived / took.count());
  return 0;
}
