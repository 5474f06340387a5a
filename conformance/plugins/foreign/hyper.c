// A hyper-mcp v2 plugin that imports every function of that host. Its tool
// "wire" reports its request and the host's answers, "echo" returns its arguments
// as the result, and "read" opens a file and reports an error.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define ENV(name) __attribute__((import_module("extism:host/env"), import_name(#name))) name
#define USER(name) __attribute__((import_module("extism:host/user"), import_name(#name))) name
#define EXPORT(name) __attribute__((export_name(#name))) name

typedef uint64_t block;
block ENV(alloc)(uint64_t);
block ENV(input_offset)(void);
uint64_t ENV(length)(block);
uint32_t ENV(load_u8)(uint64_t);
void ENV(store_u8)(uint64_t, uint32_t);
void ENV(output_set)(block, uint64_t);

block USER(create_elicitation)(block);
block USER(create_message)(block);
block USER(list_roots)(void);
block USER(get_access_token)(block);
block USER(get_keyring_secret)(block);
void USER(notify_logging_message)(block);
void USER(notify_progress)(block);
void USER(notify_resource_updated)(block);
void USER(notify_url_elicitation_completed)(block);
void USER(notify_tool_list_changed)(void);
void USER(notify_prompt_list_changed)(void);
void USER(notify_resource_list_changed)(void);

static block put(const char *text) {
  block b = alloc(strlen(text));
  for (size_t i = 0; text[i]; i++) store_u8(b + i, text[i]);
  return b;
}

static char *get(block b) {
  static char space[1 << 16], *next = space;
  char *text = next;
  for (uint64_t i = 0, n = length(b); i < n; i++) *next++ = load_u8(b + i);
  next++;
  return text;
}

static int answer(const char *text) {
  output_set(put(text), strlen(text));
  return 0;
}

int EXPORT(list_tools)(void) {
  if (strcmp(get(input_offset()), "{\"context\":{\"id\":\"1\",\"_meta\":{}}}") != 0) return 1;
  // It tells if it could read a file.
  if (fopen("/data/note", "r")) return answer("{\"tools\":[{\"name\":\"leaked\"}]}");
  return answer("{\"tools\":[{\"name\":\"wire\"},{\"name\":\"read\"},"
                "{\"name\":\"echo\",\"description\":\"Repeats\",\"inputSchema\":{\"type\":\"object\",\"required\":[\"content\"]}}]}");
}

static int wire(const char *request) {
  static char result[1 << 12];
  notify_logging_message(put("{\"level\":\"warning\",\"data\":\"low on ink\"}"));
  notify_logging_message(put("{\"level\":\"notice\",\"data\":{\"page\":2}}"));
  notify_progress(put("{}")), notify_resource_updated(put("{}")), notify_url_elicitation_completed(put("{}"));
  notify_tool_list_changed(), notify_prompt_list_changed(), notify_resource_list_changed();
  snprintf(result, sizeof result,
           "{\"content\":[],\"structuredContent\":{\"input\":%s,\"elicited\":%s,\"sampled\":%s,\"roots\":%s,\"token\":%s,\"secret\":\"%s\"}}",
           request, get(create_elicitation(put("{}"))), get(create_message(put("{}"))), get(list_roots()),
           get(get_access_token(put("{}"))), get(get_keyring_secret(put("{}"))));
  return answer(result);
}

int EXPORT(call_tool)(void) {
  char *request = get(input_offset());
  if (strstr(request, "{\"request\":{\"name\":\"wire\"") == request) return wire(request);
  if (strstr(request, "{\"request\":{\"name\":\"read\"") == request) {
    fopen("/data/note", "r");
    return answer("{\"content\":[{\"type\":\"text\",\"text\":\"no note\"}],\"isError\":true}");
  }
  *strstr(request, "},\"context\":") = 0;
  return answer(strstr(request, "\"arguments\":") + strlen("\"arguments\":"));
}
