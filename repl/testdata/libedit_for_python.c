/* Python's readline module was compiled with GNU's headers, whose history structures differ
 * from libedit's. Preloaded before libedit, this makes it work as one compiled for libedit does. */
#include <stdlib.h>

extern int history_length;

struct gnu_history_state {
  void *entries;
  int offset, length, size, flags;
};

struct gnu_history_state *history_get_history_state(void) {
  struct gnu_history_state *state = calloc(1, sizeof *state);
  state->length = history_length;
  return state;
}

/* GNU's would free a field that libedit's entries lack. */
void *free_history_entry(void *entry) {
  free(entry);
  return NULL;
}
