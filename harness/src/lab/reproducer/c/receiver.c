#include <arpa/inet.h>
#include <pthread.h>
#include <sys/socket.h>

/* What has arrived. It only grows, so a reader needs no lock. */
unsigned char arrived[1 << 26];
_Atomic size_t arrived_bytes;
struct sockaddr_in loopback = {.sin_family = AF_INET};
uint16_t port;

void give_up(const char *why)
{
    printf("cannot tell: %s\n", why);
    _exit(2);
}

int bind_loopback(int type)
{
    socklen_t length = sizeof(loopback);
    int bound = socket(AF_INET, type, 0);

    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (bind(bound, (void *)&loopback, length) || getsockname(bound, (void *)&loopback, &length))
        give_up("there is no free port");
    port = ntohs(loopback.sin_port);
    return bound;
}

const char *around_address(const char *before, const char *after)
{
    char *text;

    if (asprintf(&text, "%s127.0.0.1:%u%s", before, port, after) < 0)
        give_up("out of memory");
    return text;
}

int was_received(const void *bytes, size_t size)
{
    return memmem(arrived, arrived_bytes, bytes, size) != NULL;
}

int may_still_come(int seconds)
{
    static int turns;

    alarm(20);
    usleep(100000);
    return ++turns < 10 * seconds;
}

void conclude_arrival(int bug)
{
    printf("observed: %zu bytes arrived, %s\n", (size_t)arrived_bytes,
           bug ? "and it is missing or changed" : "and it is among them");
}
