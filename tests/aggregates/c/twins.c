// C twins of aggregates in C++: the shop's activities and events, the clinic, and placing.cpp.
#include <aggsim/aggsim.h>
#include <stdlib.h>

enum { most_barbers = 16, longest_line = 4096 };

typedef struct Twin Twin;

// A barber, or one of the events that are placed.
typedef struct {
  Twin* twin;
  size_t number;
  aggsim_id customer, event;
} Part;

struct Twin {
  aggsim_id self, in, out, servers, service, idle, urgency, doctor, spell;
  Part parts[most_barbers];
  aggsim_id line[longest_line];
  size_t come, seated;
};

static void destroy(void* data) {
  Twin* twin = data;
  while (twin->seated < twin->come) aggsim_free(twin->line[twin->seated++ % longest_line]);
  for (size_t i = 0; i < most_barbers; ++i) aggsim_free(twin->parts[i].customer);
  free(twin);
}

static Twin* make_twin(aggsim_id self, aggsim_handler on_entity, const char* sends) {
  Twin* twin = calloc(1, sizeof *twin);
  if (twin == NULL) abort();
  twin->self = self;
  for (size_t i = 0; i < most_barbers; ++i) twin->parts[i] = (Part){.twin = twin, .number = i};
  aggsim_on(self, AGGSIM_ON_DESTROY, destroy, twin);
  twin->in = aggsim_input(self, &(aggsim_port){.name = "in", .type = AGGSIM_ENTITY}, on_entity, twin);
  twin->out = aggsim_output(self, &(aggsim_port){.name = "out", .type = sends});
  return twin;
}

// ---- The shop

static void join_line(void* data) {
  Twin* twin = data;
  if (twin->come - twin->seated == longest_line) abort();
  twin->line[twin->come++ % longest_line] = aggsim_read_entity(twin->in);
}

static int has_line(void* data) {
  const Twin* twin = data;
  return twin->seated < twin->come;
}

static int can_start(void* data) { return has_line(((Part*)data)->twin); }

static void seat(void* data) {
  Part* barber = data;
  barber->customer = barber->twin->line[barber->twin->seated++ % longest_line];
}

static aggsim_time haircut_time(void* data) {
  const Part* barber = data;
  return aggsim_param_duration(barber->twin->service, barber->customer);
}

static void see_off(void* data) {
  Part* barber = data;
  aggsim_send_entity(barber->twin->out, barber->customer);
  aggsim_free(barber->customer);
  barber->customer = 0;
}

static size_t barbers_of(const Twin* twin) {
  const double barbers = aggsim_param_number(twin->servers, 0);
  if (barbers >= 0 && barbers <= most_barbers) return (size_t)barbers;
  aggsim_refuse(twin->servers, "must be from 0 to 16");
  return 0;
}

static Twin* make_shop(aggsim_id self, aggsim_handler set_up) {
  Twin* twin = make_twin(self, join_line, AGGSIM_ENTITY);
  twin->servers = aggsim_param(self, "barbers", AGGSIM_WHOLE, NULL, NULL);
  twin->service = aggsim_param(self, "service", AGGSIM_DURATION | AGGSIM_OF_ENTITY, NULL, NULL);
  aggsim_on(self, AGGSIM_ON_SETUP, set_up, twin);
  return twin;
}

static void set_up_activities(void* data) {
  Twin* twin = data;
  const aggsim_activity_parts haircut = {
      .when = can_start, .start = seat, .duration = haircut_time, .end = see_off};
  for (size_t i = 0; i < barbers_of(twin); ++i)
    aggsim_activity(twin->self, "haircut", &haircut, &twin->parts[i]);
}

static void create_activities(aggsim_id self, void* unused) {
  (void)unused;
  make_shop(self, set_up_activities);
}

static void begin_haircut(void* data, size_t number) {
  Part* barber = &((Twin*)data)->parts[number];
  seat(barber);
  aggsim_after(barber->event, haircut_time(barber));
}

static void end_haircut(void* data) {
  Part* barber = data;
  see_off(barber);
  aggsim_link_component(barber->twin->idle, barber->number);
}

static void set_up_events(void* data) {
  Twin* twin = data;
  for (size_t i = 0; i < barbers_of(twin); ++i) {
    twin->parts[i].event = aggsim_event(twin->self, "done", 0, end_haircut, &twin->parts[i]);
    aggsim_link_component(twin->idle, i);
  }
}

static void create_events(aggsim_id self, void* unused) {
  (void)unused;
  Twin* twin = make_shop(self, set_up_events);
  twin->idle = aggsim_grouped_event(self, "idle", 0, has_line, begin_haircut, twin);
}

// ---- The clinic

typedef struct {
  Twin* twin;
  enum { asking, waiting, in_treatment } stage;
  aggsim_id patient, claim;
  int priority;
  int64_t ns_left;
} Visit;

static int64_t ns_of(aggsim_time time) { return time.seconds * 1000000000 + time.nanos; }
static aggsim_time time_of(int64_t ns) { return (aggsim_time){ns / 1000000000, (int32_t)(ns % 1000000000)}; }

static void note_preemption(Visit* visit) {
  aggsim_preemption loss;
  aggsim_read_preemption(&loss);
  if (loss.resource != visit->twin->doctor) aggsim_fail("it has lost another resource");
  const int64_t spell = ns_of(aggsim_now(visit->twin->self)) - ns_of(loss.since);
  visit->ns_left -= spell;
  aggsim_add_duration(visit->twin->spell, time_of(spell));
  aggsim_set_number(visit->patient, "displaced_by", (double)loss.by);
  if (visit->stage == in_treatment) aggsim_release(visit->claim);
  visit->stage = asking;
}

static void step_of_visit(void* data, int outcome) {
  Visit* visit = data;
  if (outcome == AGGSIM_PREEMPTED) note_preemption(visit);
  if (visit->stage == asking) {
    uint64_t id = 0;
    aggsim_entity_id(visit->patient, &id);
    visit->claim =
        aggsim_preempt(visit->twin->doctor, 1, &(aggsim_wait){.priority = visit->priority}, (int64_t)id);
    visit->stage = waiting;
  } else if (visit->stage == waiting) {
    aggsim_hold(time_of(visit->ns_left), 0);
    visit->stage = in_treatment;
  } else {
    aggsim_release(visit->claim);
    aggsim_send_entity(visit->twin->out, visit->patient);
    aggsim_free(visit->patient);
    free(visit);
  }
}

static void admit(void* data) {
  Twin* twin = data;
  Visit* visit = calloc(1, sizeof *visit);
  if (visit == NULL) abort();
  visit->twin = twin;
  visit->patient = aggsim_read_entity(twin->in);
  visit->priority = (int)aggsim_param_number(twin->urgency, visit->patient);
  visit->ns_left = ns_of(aggsim_param_duration(twin->service, visit->patient));
  aggsim_start(twin->self, step_of_visit, visit);
}

static void set_up_clinic(void* data) {
  const Twin* twin = data;
  aggsim_set_capacity(twin->doctor, aggsim_param_number(twin->servers, 0));
}

static void create_clinic(aggsim_id self, void* unused) {
  (void)unused;
  Twin* twin = make_twin(self, admit, AGGSIM_ENTITY);
  twin->servers = aggsim_param(self, "doctors", AGGSIM_WHOLE, NULL, "1");
  twin->urgency = aggsim_param(self, "urgency", AGGSIM_WHOLE | AGGSIM_OF_ENTITY, NULL, NULL);
  twin->service = aggsim_param(self, "service", AGGSIM_DURATION | AGGSIM_OF_ENTITY, NULL, NULL);
  twin->doctor = aggsim_resource(self, "doctor", 1);
  twin->spell = aggsim_tally(self, "spell", NULL);
  aggsim_on(self, AGGSIM_ON_SETUP, set_up_clinic, twin);
}

// ---- Placing

static void send_number(void* data) {
  const Part* part = data;
  aggsim_send_real(part->twin->out, (double)part->number);
}

static void place(void* data) {
  const Twin* twin = data;
  aggsim_after(twin->parts[1].event, aggsim_units(twin->self, 1));
  aggsim_place_before(twin->parts[0].event, twin->parts[1].event);
  aggsim_place_after(twin->parts[2].event, twin->parts[1].event);
}

static void create_placing(aggsim_id self, void* unused) {
  (void)unused;
  Twin* twin = make_twin(self, place, AGGSIM_REAL);
  for (int i = 0; i < 3; ++i)
    twin->parts[i].event = aggsim_event(self, "placed", i - 1, send_number, &twin->parts[i]);
}

int main(int argc, char** argv) {
  const aggsim_type types[] = {{.name = "activities", .create = create_activities},
                               {.name = "events", .create = create_events},
                               {.name = "clinic", .create = create_clinic},
                               {.name = "placing", .create = create_placing}};
  return aggsim_serve(argc, argv, types, sizeof types / sizeof *types);
}
