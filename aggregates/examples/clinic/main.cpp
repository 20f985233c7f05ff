// Preemption: a more urgent patient takes the doctor, and the treatment that was broken off goes on later.
#include <aggsim/sdk.hpp>

using namespace aggsim;

class Clinic : public Aggregate {
  Input<Entity> in{this, "in", &Clinic::visit};
  Output<Entity> out{this, "out"};
  Param<int> doctors{this, "doctors", "how many doctors there are", "1"};
  EntityParam<int> urgency{this, "urgency", "the higher takes a doctor from the lower"};
  EntityParam<Duration> service{this, "service", "time for one treatment"};
  Resource doctor{this, "doctor"};
  Tally spell{this, "spell", "length of a treatment that was broken off"};

  void on_setup() override { doctor.set_capacity(doctors()); }
  Process visit(Entity patient) {
    const int priority = urgency(patient);
    Duration left = service(patient);
    for (bool treated = false; !treated;) {
      try {
        const auto turn = co_await doctor.preempt({.priority = priority}, patient.id());
        co_await hold(left);
        treated = true;
      } catch (const Preempted& loss) {
        left -= now() - loss.since;
        spell.add(now() - loss.since);
        patient.set("displaced_by", loss.cause);
      }
    }
    out.send(std::move(patient));
  }
};

int main(int argc, char** argv) { return serve<Clinic>(argc, argv); }
