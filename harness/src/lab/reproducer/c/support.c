#include <doca_error.h>
#include <math.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILL 0xa5
#define STEP(call) step(#call, call)
#define MAY_FAIL(call) (void)(call)

/* Stand-ins for the arguments whose content was not recorded. */
_Alignas(16) unsigned char buffer[1 << 24];
const void *records[1 << 16];
const char *words[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
const double bounds[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
uint64_t outputs[2];

void *output(int number)
{
    outputs[number] = 0;
    return &outputs[number];
}

const char *folder(int number)
{
    static char root[] = "/tmp/doca-reproducer-XXXXXX";
    static const char *made;
    char *path;

    if (!(made = made ? made : mkdtemp(root)) || asprintf(&path, "%s/%d", root, number) < 0)
        exit(2);
    mkdir(path, 0700);
    return path;
}

/* In microseconds. */
uint64_t now(void)
{
    struct timeval time;

    gettimeofday(&time, NULL);
    return time.tv_sec * 1000000ULL + time.tv_usec;
}

/* The calls are made in a child, so that a crash or a hang can be reported. */
void begin(void)
{
    int status;
    for (size_t i = 0; i < sizeof(records) / sizeof(*records); i++)
        records[i] = buffer;
    setbuf(stdout, NULL);
    printf("finding:  %s\n", finding);
    pid_t child = fork();
    if (child == 0)
        return;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        exit(2);
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    printf("observed: %s\n", WTERMSIG(status) == SIGALRM ? "a hang" : "a crash");
    exit(1);
}

void step(const char *call, doca_error_t result)
{
    if (result != DOCA_SUCCESS && result != DOCA_ERROR_SKIPPED) {
        printf("%s succeeded in the recorded run, and now gives %s\n", call, doca_error_get_name(result));
        exit(2);
    }
}

void expect(const char *expected)
{
    printf("expected: %s\n", expected);
    alarm(20);
}

int gave(uint64_t expected)
{
    printf("observed: the output %llu\n", (unsigned long long)outputs[0]);
    return outputs[0] == expected;
}

int stayed_within(size_t size)
{
    size_t end = sizeof(buffer);
    while (end > size && buffer[end - 1] == FILL)
        end--;
    printf("observed: %zu bytes written past it\n", end - size);
    return end == size;
}

int conclude(doca_error_t result, int holds)
{
    printf("observed: %s\n", doca_error_get_name(result));
    alarm(0);
    return !holds;
}
