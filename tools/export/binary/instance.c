#include "instance.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int log_error(const Instance* instance, const char* format, ...) {
  if (instance == NULL || instance->logger == NULL) return fmu_error;
  char text[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  instance->write_log(instance, fmu_error, text);
  return fmu_error;
}

static bool transfer(int socket, void* bytes, size_t size, bool sends) {
  for (char* next = bytes; size > 0;) {
    const ssize_t count = sends ? send(socket, next, size, MSG_NOSIGNAL) : recv(socket, next, size, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

static bool receive_answer(Instance* instance, struct FmuHeader* header) {
  if (!transfer(instance->socket, header, sizeof *header, false)) return false;
  if (header->code > fmu_log + fmu_error) return false;
  free(instance->answer);
  instance->answer_size = header->size;
  instance->answer = calloc(instance->answer_size + 1, 1);
  return instance->answer != NULL && transfer(instance->socket, instance->answer, header->size, false);
}

int call_server(Instance* instance, enum FmuRequest request, const void* bytes, size_t size) {
  if (instance == NULL) return fmu_error;
  if (size > UINT32_MAX) return log_error(instance, "the values take more than 4 GiB");
  struct FmuHeader header = {request, (uint32_t)size};
  if (transfer(instance->socket, &header, sizeof header, true) &&
      transfer(instance->socket, (void*)bytes, size, true)) {
    while (receive_answer(instance, &header)) {
      if (header.code < fmu_log) return (int)header.code;
      const int status = (int)header.code - fmu_log;
      if (instance->logger != NULL && (status != fmu_ok || instance->is_logging))
        instance->write_log(instance, status, instance->answer);
    }
  }
  return log_error(instance, request == fmu_instantiate
                                 ? "the command aggsim did not answer; this FMU needs release 0.2.0 or later"
                                 : "the aggsim process of this FMU has ended");
}

// Gives 0, or an errno.
static int spawn_server(Instance* instance, const char* command, const char* resources, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a group of its own, Ctrl-C is left to the importer.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const char* words[] = {command, "serve-fmu", "--", resources, NULL};
  const int code = posix_spawnp(&instance->server, command, &actions, &attributes, (char**)words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

// Where the command lay that exported the FMU.
static void read_exporter(const char* resources, char command[PATH_MAX]) {
  snprintf(command, PATH_MAX, "%s/exporter.txt", resources);
  FILE* file = fopen(command, "re");
  command[file != NULL ? fread(command, 1, PATH_MAX - 1, file) : 0] = '\0';
  if (file != NULL) fclose(file);
}

static bool start_server(Instance* instance, const char* resources) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    log_error(instance, "cannot make a socket: %s", strerror(errno));
    return false;
  }
  instance->socket = ends[0];
  const char* chosen = getenv("AGGSIM_COMMAND");
  int code = spawn_server(instance, chosen != NULL ? chosen : "aggsim", resources, ends[1]);
  if (code != 0 && chosen == NULL) {
    char exporter[PATH_MAX];
    read_exporter(resources, exporter);
    code = spawn_server(instance, exporter, resources, ends[1]);
  }
  close(ends[1]);
  if (code == 0) return true;
  instance->server = 0;
  log_error(instance,
            "cannot start %s (%s); this FMU needs aggsim 0.2.0 or later, on PATH or named by AGGSIM_COMMAND",
            chosen != NULL ? chosen : "aggsim", strerror(code));
  return false;
}

Instance* open_instance(Instance pattern, const char* name, const char* token, const char* resources) {
  Instance* instance = malloc(sizeof *instance);
  if (instance == NULL) return NULL;
  *instance = pattern;
  instance->name = strdup(name != NULL ? name : "");
  instance->socket = -1;
  if (token == NULL || resources == NULL) {
    log_error(instance, "this FMU needs its token and the local folder of its resources");
  } else if (start_server(instance, resources) &&
             call_server(instance, fmu_instantiate, token, strlen(token)) == fmu_ok) {
    return instance;
  }
  close_instance(instance);
  return NULL;
}

void close_instance(Instance* instance) {
  if (instance == NULL) return;
  // The server then ends its hosts, and exits. A forked copy of the importer may hold the socket open too.
  shutdown(instance->socket, SHUT_RDWR);
  close(instance->socket);
  while (instance->server > 0 && waitpid(instance->server, NULL, 0) < 0 && errno == EINTR) {
  }
  free(instance->name);
  free(instance->answer);
  free(instance->texts);
  free(instance);
}

int set_times(Instance* instance, double start, bool has_stop, double stop) {
  const struct FmuTimes times = {start, has_stop ? stop : NAN};
  return call_server(instance, fmu_set_times, &times, sizeof times);
}

int do_step(Instance* instance, double start, double length) {
  const struct FmuTimes times = {start, length};
  const int status = call_server(instance, fmu_do_step, &times, sizeof times);
  if (status == fmu_ok && instance->answer_size == sizeof instance->step)
    memcpy(&instance->step, instance->answer, sizeof instance->step);
  return status;
}

// `values` is null for a get.
static int access_values(Instance* instance, enum FmuType type, const uint32_t* references, size_t count,
                         const void* values) {
  char* bytes = NULL;
  size_t size = 0;
  FILE* message = open_memstream(&bytes, &size);
  if (message == NULL) return log_error(instance, "out of memory");
  const struct FmuAccess access = {type, (uint32_t)count};
  fwrite(&access, sizeof access, 1, message);
  fwrite(references, sizeof *references, count, message);
  if (values != NULL && type != fmu_text) fwrite(values, fmu_size_of(type), count, message);
  for (size_t i = 0; values != NULL && type == fmu_text && i < count; ++i) {
    const char* text = ((const char* const*)values)[i];
    fprintf(message, "%s%c", text != NULL ? text : "", '\0');
  }
  const int status = fclose(message) == 0
                         ? call_server(instance, values != NULL ? fmu_set : fmu_get, bytes, size)
                         : log_error(instance, "out of memory");
  free(bytes);
  return status;
}

int get_values(Instance* instance, enum FmuType type, const uint32_t* references, size_t count,
               void* values) {
  if (count == 0) return fmu_ok;
  const int status = access_values(instance, type, references, count, NULL);
  if (status != fmu_ok) return status;
  if (type != fmu_text) {
    memcpy(values, instance->answer, instance->answer_size);
    return status;
  }
  free(instance->texts);
  const char* text = instance->texts = instance->answer;
  instance->answer = NULL;
  for (size_t i = 0; i < count; ++i, text += strlen(text) + 1) ((const char**)values)[i] = text;
  return status;
}

int set_values(Instance* instance, enum FmuType type, const uint32_t* references, size_t count,
               const void* values) {
  return count == 0 ? fmu_ok : access_values(instance, type, references, count, values);
}
