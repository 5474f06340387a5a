// A WASI command. It prints its arguments and how many bytes it read, or with
// --score, a score.
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  int bytes = 0;
  while (getchar() != EOF) bytes++;
  if (argc == 3 && strcmp(argv[1], "--score") == 0) {
    fputs(argv[2], stdout);
    return 0;
  }
  printf("{\"bytes\":%d,\"args\":[", bytes);
  for (int i = 1; i < argc; i++) printf("%s\"%s\"", i > 1 ? "," : "", argv[i]);
  printf("]}");
  return 0;
}
