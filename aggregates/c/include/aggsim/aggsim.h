// The C interface to aggsim's kernel. It mirrors the C++ SDK, whose headers give the rules of order.
//
// Handles. Everything is named by an aggsim_id, which is never 0 and belongs to the thread that got it.
// Members go with their aggregate. Entities and benches are the caller's, until aggsim_free.
//
// Errors. A call that fails gives -1, or 0 for a handle, NULL for a pointer, NaN for a double, and negative
// `nanos` for a time. When a handler returns, the first error that it has not taken fails the run, so a
// handler need not check. A wrong or stale handle, a NULL, and a call out of turn are such errors.
//
// Texts are UTF-8. Those given are copied. One that is returned lasts until what it came from changes.
#ifndef AGGSIM_AGGSIM_H
#define AGGSIM_AGGSIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int64_t aggsim_id;
typedef void (*aggsim_handler)(void* data);
// Gives non-zero for true. It can read its aggregate, but not change it.
typedef int (*aggsim_test)(void* data);

// The text of the error, or NULL if there is none. An error that has been taken does not fail the run.
const char* aggsim_take_error(void);
// Makes an error of the handler's own.
void aggsim_fail(const char* why);
// For an entity or a bench. Freeing 0 does nothing.
int aggsim_free(aggsim_id owned);

// ---- Aggregates

typedef struct {
  const char* name;   // What a model's `type` says.
  const char* about;  // Any `about` may be NULL.
  // Declares the members of one aggregate. It is also called once only to describe the type.
  void (*create)(aggsim_id self, void* data);
  void* data;
} aggsim_type;

// Runs this process as a host of those types, until the run ends. Return its result from main.
int aggsim_serve(int argc, char** argv, const aggsim_type* types, size_t count);
// The same, but a group may also put aggregates of the standard types into this process.
int aggsim_serve_with_standard_types(int argc, char** argv, const aggsim_type* types, size_t count);

// Ports can be made until AGGSIM_ON_SETUP returns. Sending, scheduling and starting are possible from
// AGGSIM_ON_START until before AGGSIM_ON_END. By AGGSIM_ON_DESTROY the members are gone.
enum { AGGSIM_ON_SETUP, AGGSIM_ON_START, AGGSIM_ON_INPUTS, AGGSIM_ON_END, AGGSIM_ON_DESTROY };
int aggsim_on(aggsim_id self, int moment, aggsim_handler handler, void* data);
const char* aggsim_name(aggsim_id self);
// Adds a line to the run's summary.
int aggsim_warn(aggsim_id self, const char* text);

// ---- Time

// A point of model time, or a length of it. `nanos` is from 0 to 999999999, also if `seconds` is negative.
typedef struct {
  int64_t seconds;
  int32_t nanos;
} aggsim_time;

// The unrounded gap between ticks.
typedef struct {
  aggsim_time whole;
  double fraction_of_ns;
} aggsim_period;

aggsim_time aggsim_now(aggsim_id self);
// So many clock units.
aggsim_time aggsim_units(aggsim_id self, double units);
// Each reads a constant as a model writes it: "90 s", "1 s / 60".
aggsim_time aggsim_parse_duration(aggsim_id self, const char* text);
aggsim_period aggsim_parse_period(aggsim_id self, const char* text);
// Promises to send nothing before that time, whatever arrives.
int aggsim_quiet_until(aggsim_id self, aggsim_time time);

// ---- Entities

// Created now, with an id that is unique in the run.
aggsim_id aggsim_create_entity(aggsim_id self);
// With any id, as for a bench.
aggsim_id aggsim_entity(uint64_t id, aggsim_time created);
aggsim_id aggsim_copy_entity(aggsim_id entity);
int aggsim_entity_id(aggsim_id entity, uint64_t* id);
aggsim_time aggsim_created(aggsim_id entity);

typedef struct {
  const char* name;
  const char* text;  // NULL if it is a number.
  double number;
} aggsim_attribute;

// These two give 1 and fill `found`, or give 0 if there is none. Indices are in bytewise order of name.
int aggsim_get_attribute(aggsim_id entity, const char* name, aggsim_attribute* found);
int aggsim_attribute_at(aggsim_id entity, size_t index, aggsim_attribute* found);
int aggsim_set_number(aggsim_id entity, const char* name, double number);
int aggsim_set_text(aggsim_id entity, const char* name, const char* text);
int aggsim_erase_attribute(aggsim_id entity, const char* name);
// The entities that a batch carries. They are copied in and out.
int64_t aggsim_batch_size(aggsim_id entity);
aggsim_id aggsim_batch_member(aggsim_id entity, size_t index);
int aggsim_set_batch(aggsim_id entity, const aggsim_id* members, size_t count);

// ---- Ports

#define AGGSIM_ENTITY "aggsim.v1.Entity"
#define AGGSIM_REAL "aggsim.v1.Real"

typedef struct {
  const char* name;
  const char* type;  // AGGSIM_ENTITY, AGGSIM_REAL, or for a port of bytes the full name of a message.
  const char* about;
  const char* unit;  // Of a real port, or NULL.
  // For a message of your own: what `protoc --include_imports --descriptor_set_out` writes.
  const void* descriptors;
  size_t descriptors_size;
} aggsim_port;

// The handler is called after each signal. That of a held input may be NULL.
aggsim_id aggsim_input(aggsim_id self, const aggsim_port* port, aggsim_handler handler, void* data);
aggsim_id aggsim_held(aggsim_id self, const aggsim_port* port, aggsim_handler handler, void* data);
aggsim_id aggsim_output(aggsim_id self, const aggsim_port* port);
// Says that setting up makes further ports, in words for `aggsim describe`.
int aggsim_more_ports(aggsim_id self, const char* about);
// The value of a real input before its first signal, which is otherwise 0.
int aggsim_start_from(aggsim_id input, double value);

// The last signal that came to an input. The entity is a copy, to be freed.
double aggsim_read_real(aggsim_id input);
aggsim_id aggsim_read_entity(aggsim_id input);
const void* aggsim_read_bytes(aggsim_id input, size_t* size);

// Each sends a copy.
int aggsim_send_real(aggsim_id output, double value);
int aggsim_send_entity(aggsim_id output, aggsim_id entity);
int aggsim_send_bytes(aggsim_id output, const void* bytes, size_t size);
int aggsim_linked(aggsim_id output);

// ---- The two ends of a link both ways, as in `treat.crew <-> staff.lend`

typedef struct {
  const char* kind;  // NULL or "" for a pool that has only a size.
  int64_t count;
} aggsim_amount;

// An urgent request goes before all others. A firm one waits however long it takes, so it can be in a
// deadlock.
enum { AGGSIM_URGENT = 1, AGGSIM_FIRM = 2 };

// The left end. Its handler is called for each grant, whose loan aggsim_read_grant then gives.
aggsim_id aggsim_borrower(aggsim_id self, const char* name, const char* about, aggsim_handler handler,
                          void* data);
// Asks for all of `amount` at once. The lender orders requests by the attributes of `entity`, which may be 0.
// It gives the loan, which is no handle, or 0 on failure.
uint64_t aggsim_ask(aggsim_id borrower, aggsim_id entity, const aggsim_amount* amount, size_t count,
                    int terms);
uint64_t aggsim_read_grant(aggsim_id borrower);
// With a `count` of 0 it ends the loan, or withdraws the request. Otherwise the rest stays held.
int aggsim_give_back(aggsim_id borrower, uint64_t loan, const aggsim_amount* part, size_t count);

typedef struct {
  uint64_t loan;
  int gives_back;  // The part in `amount`; with none, the whole loan, whether granted or not.
  int terms;
  aggsim_id entity;  // A copy, to be freed.
  const aggsim_amount* amount;
  size_t count;
} aggsim_request;

// The right end. Its handler is called for each request and each return, which aggsim_read_request then
// gives.
aggsim_id aggsim_lender(aggsim_id self, const char* name, const char* about, aggsim_handler handler,
                        void* data);
int aggsim_read_request(aggsim_id lender, aggsim_request* request);
// Only the aggregate that asked hears of it.
int aggsim_grant(aggsim_id lender, uint64_t loan);

// ---- Parameters

enum {
  // Expressions, which each reading evaluates anew.
  AGGSIM_DURATION,
  AGGSIM_NUMBER,
  AGGSIM_WHOLE,
  AGGSIM_TRUTH,
  // Read once.
  AGGSIM_TEXT,
  AGGSIM_PATH,
  AGGSIM_PERIOD,
  AGGSIM_SETTING,
  // Add these to a kind. An expression of an entity may use its attributes and its `age`.
  AGGSIM_OPTIONAL = 16,
  AGGSIM_OF_ENTITY = 32
};

// What a model gives: a text, or else the items of a list or of a map.
typedef struct aggsim_setting {
  const char* key;  // NULL in a list.
  const char* text;
  const struct aggsim_setting* items;
  size_t count;
  int is_map;
} aggsim_setting;

// Only in `create`. `fallback` is as a model would write it; with NULL it is required, unless optional.
aggsim_id aggsim_param(aggsim_id self, const char* name, int kind, const char* about, const char* fallback);
int aggsim_given(aggsim_id param);
// While setting up, reports a mistake at the parameter's line. `why` follows its name: "must be above 0".
int aggsim_refuse(aggsim_id param, const char* why);
// `entity` is 0 unless it is AGGSIM_OF_ENTITY. A whole number and a truth are read as numbers.
aggsim_time aggsim_param_duration(aggsim_id param, aggsim_id entity);
double aggsim_param_number(aggsim_id param, aggsim_id entity);
// A text, or an absolute path.
const char* aggsim_param_text(aggsim_id param);
aggsim_period aggsim_param_period(aggsim_id param);
const aggsim_setting* aggsim_param_setting(aggsim_id param);

// ---- Events and conditions

// Within one tag the higher priority goes first. It is from -32768 to 32767.
aggsim_id aggsim_event(aggsim_id self, const char* name, int priority, aggsim_handler handler, void* data);
// Each of these three schedules it, or moves it if it is pending.
int aggsim_after(aggsim_id event, aggsim_time delay);
int aggsim_at(aggsim_id event, aggsim_time time);
// It repeats until it is cancelled. If `first` is NULL, the first tick is one period from now.
int aggsim_every(aggsim_id event, aggsim_period period, const aggsim_time* first);
// Each schedules it, or moves it, to directly beside another, which must be pending.
int aggsim_place_before(aggsim_id event, aggsim_id other);
int aggsim_place_after(aggsim_id event, aggsim_id other);
int aggsim_cancel(aggsim_id event);
int aggsim_pending(aggsim_id event);
aggsim_time aggsim_due(aggsim_id event);

// While it is true, each scan serves the events that are linked to it.
aggsim_id aggsim_condition(aggsim_id self, const char* name, aggsim_test test, void* data);
int aggsim_link(aggsim_id condition, aggsim_id event);
int aggsim_unlink(aggsim_id condition, aggsim_id event);

// ---- Activities and grouped events

// Work that starts when `when` holds and it is not already under way. The scan that serves it calls `start`,
// then `duration`, and schedules `end`. `start` and `end` may be NULL.
typedef struct {
  aggsim_test when;
  aggsim_handler start;
  aggsim_time (*duration)(void* data);
  aggsim_handler end;
  int priority;
} aggsim_activity_parts;

aggsim_id aggsim_activity(aggsim_id self, const char* name, const aggsim_activity_parts* parts, void* data);
int aggsim_under_way(aggsim_id activity);
// Breaks it off without its `end`, and gives the time that it still needed.
aggsim_time aggsim_cancel_activity(aggsim_id activity);

// One test and one procedure for many like components, which are known by their numbers. While the test is
// true, a scan unlinks each linked component in turn, and calls the procedure with it.
typedef void (*aggsim_procedure)(void* data, size_t component);
aggsim_id aggsim_grouped_event(aggsim_id self, const char* name, int priority, aggsim_test test,
                               aggsim_procedure procedure, void* data);
int aggsim_link_component(aggsim_id grouped_event, size_t component);
int aggsim_unlink_component(aggsim_id grouped_event, size_t component);
int aggsim_component_linked(aggsim_id grouped_event, size_t component);
// How many are linked.
int64_t aggsim_linked_components(aggsim_id grouped_event);

// ---- Statistics and random numbers

aggsim_id aggsim_count(aggsim_id self, const char* name, const char* about);
aggsim_id aggsim_tally(aggsim_id self, const char* name, const char* about);
aggsim_id aggsim_level(aggsim_id self, const char* name, const char* about);
// Raises a count, gives a tally an observation, or changes a level.
int aggsim_add(aggsim_id statistic, double amount);
int aggsim_add_duration(aggsim_id tally, aggsim_time duration);
// For a level or a container.
int aggsim_set(aggsim_id member, double value);
// A count, a level, what is in a store or a container, or the busy units of a resource.
double aggsim_value(aggsim_id member);

aggsim_id aggsim_stream(aggsim_id self, const char* name);
// A distribution of the model file, by name, with its arguments: "normal", {5, 1}.
double aggsim_draw(aggsim_id stream, const char* distribution, const double* arguments, size_t count);
// An index, with a chance in proportion to its weight.
int64_t aggsim_choose(aggsim_id stream, const double* weights, size_t count);

// ---- Processes

// A process is a function that is called at its start, and again after each wait, with how that went. Each
// call asks for one wait and returns; one that asks for none ends the process. AGGSIM_REFUSED comes with an
// error, such as that of a negative hold. AGGSIM_PREEMPTED is the interrupt that aggsim_preempt makes.
enum { AGGSIM_MET, AGGSIM_TIMED_OUT, AGGSIM_INTERRUPTED, AGGSIM_REFUSED, AGGSIM_PREEMPTED };
typedef void (*aggsim_step)(void* data, int outcome);

// Runs it to its first wait. Its handle may be kept after it has ended.
aggsim_id aggsim_start(aggsim_id self, aggsim_step step, void* data);
int aggsim_interrupt(aggsim_id process);

// NULL stands for priority 0 and no time-out.
typedef struct {
  int priority;
  int has_timeout;
  aggsim_time timeout;
} aggsim_wait;

int aggsim_hold(aggsim_time duration, int priority);
int aggsim_until(aggsim_test test, void* data, const aggsim_wait* how);
int aggsim_join(aggsim_id process, const aggsim_wait* how);
// After AGGSIM_INTERRUPTED or AGGSIM_PREEMPTED: what was left of the hold or the time-out.
aggsim_time aggsim_time_left(void);

aggsim_id aggsim_resource(aggsim_id self, const char* name, double capacity);
// Waits, and gives the claim that the process holds if the wait is met. It goes back when the process ends.
aggsim_id aggsim_seize(aggsim_id resource, int64_t amount, const aggsim_wait* how);
// The same, but it may take the units of claims that have a lower priority. `by` tells their processes who
// did it, and is any number that the caller chooses, such as an entity's id.
aggsim_id aggsim_preempt(aggsim_id resource, int64_t amount, const aggsim_wait* how, int64_t by);
// Also for a claim that has been preempted, whose handle lasts until then or until its process ends.
int aggsim_release(aggsim_id claim);
int64_t aggsim_waiting(aggsim_id resource);

typedef struct {
  aggsim_id resource;
  int64_t by;
  aggsim_time since;  // When the lost claim was granted.
} aggsim_preemption;

// After AGGSIM_PREEMPTED.
int aggsim_read_preemption(aggsim_preemption* preemption);

// An item is any number that the caller chooses, such as an entity's handle. A capacity may be INFINITY.
// A `try` needs no process, and gives 1 if it could be done at once, or else 0.
aggsim_id aggsim_store(aggsim_id self, const char* name, double capacity);
int aggsim_put_item(aggsim_id store, int64_t item, const aggsim_wait* how);
int aggsim_take_item(aggsim_id store, const aggsim_wait* how);
// The item, after that wait is met.
int aggsim_taken_item(int64_t* item);
int aggsim_try_put_item(aggsim_id store, int64_t item);
int aggsim_try_take_item(aggsim_id store, int64_t* item);

aggsim_id aggsim_container(aggsim_id self, const char* name, double capacity, double level);
int aggsim_put(aggsim_id container, double quantity, const aggsim_wait* how);
int aggsim_take(aggsim_id container, double quantity, const aggsim_wait* how);
int aggsim_try_put(aggsim_id container, double quantity);
int aggsim_try_take(aggsim_id container, double quantity);

// For a resource, a store or a container.
double aggsim_capacity(aggsim_id member);
int aggsim_set_capacity(aggsim_id member, double capacity);

// ---- A bench runs one aggregate, with no process or socket

typedef struct {
  const char *unit, *until, *warmup, *step;  // As in a model's clock. Each may be NULL.
  const char* folder;                        // What paths are relative to; NULL for here.
  uint64_t seed;
} aggsim_bench_options;

// Of `real`, `entity` and `bytes`, only the one that the port carries counts.
typedef struct {
  aggsim_time time;
  double real;
  aggsim_id entity;
  const void* bytes;
  size_t size;
} aggsim_signal;

// A figure with no data is NaN.
typedef struct {
  double count, mean, stddev, min, max, p50, p95, last;
} aggsim_figures;

// `options` may be NULL, for a unit of 1 s and seed 1.
aggsim_id aggsim_bench(const aggsim_type* type, const aggsim_setting* params, size_t count,
                       const aggsim_bench_options* options);
int aggsim_bench_send(aggsim_id bench, const char* input, const aggsim_signal* signal);
// Serves all up to and including that time; with NULL, all that there is up to the clock's `until`.
int aggsim_bench_run(aggsim_id bench, const aggsim_time* until);
int aggsim_bench_end(aggsim_id bench);
// Gives how many signals an output has sent. They and their entities are the bench's, and last until the
// next such call.
int64_t aggsim_bench_sent(aggsim_id bench, const char* output, const aggsim_signal** signals);
int aggsim_bench_statistic(aggsim_id bench, const char* name, aggsim_figures* figures);

#ifdef __cplusplus
}
#endif

#endif
