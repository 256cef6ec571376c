// The part of each grammar's WebAssembly module that Go calls. It parses one source and
// leaves the tree in two flat arrays, so that Go crosses the boundary once, not once a node.
// Go makes a new instance for each source, so nothing here is freed.
//
// The runtime is included, not linked, because its interface shows neither the parser's
// stack nor which fields a node has.
#include "lib.c"

#define EXPORT(name) __attribute__((export_name(name)))

const TSLanguage *grammar(void);

// The exit codes, and the layouts of Node, Link and Result, are repeated in ../bridge.go.
enum { EXIT_OUT_OF_MEMORY = 10, EXIT_TOO_DEEP = 11, EXIT_WRONG_VERSION = 12 };
enum { FLAG_NAMED = 1, FLAG_MISSING = 2 };

// Nodes are in preorder, so a node's descendants are those between it and next.
typedef struct {
  uint32_t start, end, next, first_link;
  uint16_t link_count, symbol, field, flags;
} Node;

// A link is the first node in one field of another.
typedef struct {
  uint32_t field, node;
} Link;

typedef struct {
  Node *nodes;
  uint32_t node_count;
  Link *links;
  uint32_t link_count;
  uint32_t has_errors;
} Result;

static Node *nodes;
static const void **node_ids;
static uint32_t node_count;
static Array(Link) links;
static uint32_t max_depth;

static void *allocated(void *memory, size_t size) {
  if (size > 0 && !memory) _Exit(EXIT_OUT_OF_MEMORY);
  return memory;
}

EXPORT("allocate") void *allocate(size_t size) { return allocated(malloc(size), size); }
static void *allocate_zeroed(size_t count, size_t size) { return allocated(calloc(count, size), count); }
static void *reallocate(void *old, size_t size) { return allocated(realloc(old, size), size); }

EXPORT("symbol_name") const char *symbol_name(uint32_t id) { return ts_language_symbol_name(grammar(), id); }
EXPORT("field_name") const char *field_name(uint32_t id) { return ts_language_field_name_for_id(grammar(), id); }

// Brackets that are still open pile up on the stack, a few entries for each level.
// Comments pile up there too, and are not nesting.
static bool is_stack_too_deep(const StackNode *entry) {
  uint32_t count = 0;
  for (uint32_t steps = 0; steps < 32 * max_depth && entry->link_count > 0; steps++) {
    Subtree subtree = entry->links[0].subtree;
    if (subtree.ptr && !ts_subtree_extra(subtree)) count++;
    entry = entry->links[0].node;
  }
  return count > 16 * max_depth;
}

// A chain such as 1+1+1+... keeps the stack short and grows down its first children.
static bool is_chain_too_deep(Subtree subtree) {
  uint32_t count = 0;
  for (uint32_t steps = 0; steps < 8 * max_depth && subtree.ptr && ts_subtree_child_count(subtree) > 0; steps++) {
    if (ts_subtree_visible(subtree)) count++;
    subtree = ts_subtree_children(subtree)[0];
  }
  return count > max_depth;
}

// Refuses hopeless nesting without parsing the rest. The exact limit is kept by flatten.
static bool check_progress(TSParseState *state) {
  static uint32_t calls;
  const Stack *stack = ((TSParser *)state->payload)->stack;
  if (++calls % 256 != 0 || stack->heads.size == 0) return false;
  const StackNode *entry = stack->heads.contents[0].node;
  if (is_stack_too_deep(entry)) _Exit(EXIT_TOO_DEEP);
  for (int i = 0; i < 4 && entry->link_count > 0; i++, entry = entry->links[0].node) {
    if (is_chain_too_deep(entry->links[0].subtree)) _Exit(EXIT_TOO_DEEP);
  }
  return false;
}

// Links each field of a node whose descendants have been added. The fields that a cursor
// reports would not do: one node can be in two fields, and a field can hold a grandchild.
static void link_fields(uint32_t index, TSNode node) {
  nodes[index].first_link = links.size;
  Subtree subtree = ts_node__subtree(node);
  if (ts_subtree_child_count(subtree) == 0) return;
  const TSFieldMapEntry *first, *end;
  ts_language_field_map(grammar(), subtree.ptr->production_id, &first, &end);
  for (const TSFieldMapEntry *entry = first; entry != end; entry++) {
    if (entry != first && entry[-1].field_id == entry->field_id) continue;
    TSNode child = ts_node_child_by_field_id(node, entry->field_id);
    if (ts_node_is_null(child)) continue;
    uint32_t i = index + 1;
    while (i < node_count && node_ids[i] != child.id) {
      i = nodes[i].end < ts_node_end_byte(child) ? nodes[i].next : i + 1;
    }
    if (i == node_count) continue;
    array_push(&links, ((Link){entry->field_id, i}));
    nodes[index].link_count++;
  }
}

// Adds the cursor's node and all below it.
static void flatten(TSTreeCursor *cursor, uint32_t depth) {
  if (depth > max_depth) _Exit(EXIT_TOO_DEEP);
  TSNode node = ts_tree_cursor_current_node(cursor);
  uint32_t index = node_count++;
  node_ids[index] = node.id;
  nodes[index] = (Node){
    .start = ts_node_start_byte(node),
    .end = ts_node_end_byte(node),
    .symbol = ts_node_symbol(node),
    .field = ts_tree_cursor_current_field_id(cursor),
    .flags = (ts_node_is_named(node) ? FLAG_NAMED : 0) | (ts_node_is_missing(node) ? FLAG_MISSING : 0),
  };
  if (ts_tree_cursor_goto_first_child(cursor)) {
    do flatten(cursor, depth + 1);
    while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
  }
  nodes[index].next = node_count;
  link_fields(index, node);
}

EXPORT("parse") const Result *parse(const char *source, uint32_t length, uint32_t depth_limit) {
  max_depth = depth_limit;
  ts_set_allocator(allocate, allocate_zeroed, reallocate, free);
  TSParser *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, grammar())) _Exit(EXIT_WRONG_VERSION);
  TSStringInput text = {source, length};
  TSInput input = {.payload = &text, .read = ts_string_input_read, .encoding = TSInputEncodingUTF8};
  TSParseOptions options = {.payload = parser, .progress_callback = check_progress};
  TSNode root = ts_tree_root_node(ts_parser_parse_with_options(parser, NULL, input, options));

  uint32_t count = ts_node_descendant_count(root);
  nodes = allocate_zeroed(count, sizeof *nodes);
  node_ids = allocate_zeroed(count, sizeof *node_ids);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  flatten(&cursor, 0);

  static Result result;
  result = (Result){nodes, node_count, links.contents, links.size, ts_node_has_error(root)};
  return &result;
}
