// The queue of ../queue/main.cpp, in C. Both give the same trace.
#include <aggsim/aggsim.h>
#include <stdlib.h>

typedef struct Waiting {
  aggsim_id entity;
  struct Waiting* next;
} Waiting;

typedef struct {
  aggsim_id in, out, service, inside, done;
  Waiting *first, *last;  // The first is in service.
} Queue;

static void begin(Queue* queue) { aggsim_after(queue->done, aggsim_param_duration(queue->service, 0)); }

static void drop_first(Queue* queue) {
  Waiting* gone = queue->first;
  queue->first = gone->next;
  aggsim_free(gone->entity);
  free(gone);
}

static void arrive(void* data) {
  Queue* queue = data;
  Waiting* newest = calloc(1, sizeof *newest);
  if (newest == NULL) {
    aggsim_fail("there is no memory for the line");
    return;
  }
  newest->entity = aggsim_read_entity(queue->in);
  *(queue->first == NULL ? &queue->first : &queue->last->next) = newest;
  queue->last = newest;
  aggsim_add(queue->inside, 1);
  if (!aggsim_pending(queue->done)) begin(queue);
}

static void finish(void* data) {
  Queue* queue = data;
  aggsim_send_entity(queue->out, queue->first->entity);
  drop_first(queue);
  aggsim_add(queue->inside, -1);
  if (queue->first != NULL) begin(queue);
}

static void destroy(void* data) {
  Queue* queue = data;
  while (queue->first != NULL) drop_first(queue);
  free(queue);
}

static void create(aggsim_id self, void* unused) {
  (void)unused;
  Queue* queue = calloc(1, sizeof *queue);
  if (queue == NULL) {
    aggsim_fail("there is no memory for the queue");
    return;
  }
  aggsim_on(self, AGGSIM_ON_DESTROY, destroy, queue);
  queue->in = aggsim_input(self, &(aggsim_port){.name = "in", .type = AGGSIM_ENTITY}, arrive, queue);
  queue->out = aggsim_output(self, &(aggsim_port){.name = "out", .type = AGGSIM_ENTITY});
  queue->service = aggsim_param(self, "service", AGGSIM_DURATION, "time to serve one entity", NULL);
  queue->inside = aggsim_level(self, "inside", NULL);
  queue->done = aggsim_event(self, "done", 0, finish, queue);
}

int main(int argc, char** argv) {
  const aggsim_type type = {.name = "queue", .about = "a single server with a line", .create = create};
  return aggsim_serve_with_standard_types(argc, argv, &type, 1);
}
