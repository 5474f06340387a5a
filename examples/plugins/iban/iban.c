// This tool checks the two check digits of an IBAN, on the raw ABI and with no SDK.
// It takes {"iban": "..."}, and gives {"valid": true, "iban": "..."} or {"valid": false}.

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define HOST(name) __attribute__((import_module("extism:host/env"), import_name(#name)))

HOST(input_length) uint64_t input_length(void);
HOST(input_load_u8) uint32_t input_load_u8(uint64_t index);
HOST(alloc) uint64_t alloc(uint64_t size);
HOST(store_u8) void store_u8(uint64_t at, uint32_t byte);
HOST(output_set) void output_set(uint64_t at, uint64_t size);
HOST(error_set) void error_set(uint64_t handle);

enum { MAX_INPUT = 4096, MIN_IBAN = 15, MAX_IBAN = 34 };

// to_block copies text out of linear memory, into a block that the host holds.
static uint64_t to_block(const char *text) {
  size_t size = strlen(text);
  uint64_t handle = alloc(size);
  for (size_t i = 0; i < size; i++) store_u8(handle + i, (unsigned char)text[i]);
  return handle;
}

static int32_t answer(const char *json) {
  output_set(to_block(json), strlen(json));
  return 0;
}

static int32_t fail(const char *message) {
  error_set(to_block(message));
  return 1;
}

// string_end goes from the quote that opens a JSON string to the one that closes it, or to NULL.
static char *string_end(char *at) {
  for (at++; *at && *at != '"'; at++) {
    if (*at == '\\' && at[1]) at++;
  }
  return *at ? at : NULL;
}

static char *past_space(char *at) { return at + strspn(at, " \t\r\n"); }

// member returns the string under a key of the outermost object, or NULL. Escapes stay as they are.
static char *member(char *json, const char *key) {
  int depth = 0;
  for (char *at = json; *at; at++) {
    if (*at == '{' || *at == '[') depth++;
    if (*at == '}' || *at == ']') depth--;
    if (*at != '"') continue;
    char *name = at + 1;
    if (!(at = string_end(at))) return NULL;
    *at = '\0';
    char *colon = past_space(at + 1);
    if (depth != 1 || *colon != ':' || strcmp(name, key) != 0) continue;
    char *value = past_space(colon + 1), *end = *value == '"' ? string_end(value) : NULL;
    if (!end) return NULL;
    *end = '\0';
    return value + 1;
  }
  return NULL;
}

// compact drops spaces and makes capitals. It fails on what cannot be part of an IBAN.
static bool compact(const char *text, char iban[MAX_IBAN + 1]) {
  size_t size = 0;
  for (; *text; text++) {
    if (*text == ' ') continue;
    if (size == MAX_IBAN || !isalnum((unsigned char)*text)) return false;
    iban[size++] = (char)toupper((unsigned char)*text);
  }
  iban[size] = '\0';
  return size >= MIN_IBAN && isalpha(iban[0]) && isalpha(iban[1]) && isdigit(iban[2]) && isdigit(iban[3]);
}

// checks_out moves the first four characters to the end, reads A to Z as 10 to 35, and divides by 97.
static bool checks_out(const char *iban) {
  size_t size = strlen(iban);
  int rest = 0;
  for (size_t i = 0; i < size; i++) {
    char c = iban[(i + 4) % size];
    rest = (isdigit(c) ? rest * 10 + (c - '0') : rest * 100 + (c - 'A' + 10)) % 97;
  }
  return rest == 1;
}

__attribute__((export_name("invoke"))) int32_t invoke(void) {
  char input[MAX_INPUT + 1], iban[MAX_IBAN + 1], result[MAX_IBAN + 32];
  uint64_t size = input_length();
  if (size > MAX_INPUT) return fail("the input is over the limit of 4096 bytes");
  for (uint64_t i = 0; i < size; i++) input[i] = (char)input_load_u8(i);
  input[size] = '\0';

  const char *text = member(input, "iban");
  if (!text) return fail("give {\"iban\": \"...\"}");
  if (!compact(text, iban) || !checks_out(iban)) return answer("{\"valid\":false}");
  snprintf(result, sizeof result, "{\"valid\":true,\"iban\":\"%s\"}", iban);
  return answer(result);
}
