/* A card may update its counters only once a second. */
#define REFRESH_US 1200000
#define PATIENCE_US 120000000
/* For framing, and for two readers that do not look at the same moment. */
#define TOLERANCE 0.05

/* Gives the counter, and the witness from before and after it. */
uint64_t read_between(const char *port, const char *quantity, uint64_t seen[2])
{
    seen[0] = witness(port, quantity);
    usleep(REFRESH_US);
    uint64_t value = read_counter();
    seen[1] = witness(port, quantity);
    return value;
}

int follows_traffic(const char *port, const char *quantity, uint64_t amount)
{
    uint64_t start[2], end[2], first = read_between(port, quantity, start), last, began = now();
    double least, most;

    printf("expected: %s rises as the port's own count does, over %llu or more\n", quantity,
           (unsigned long long)amount);
    set_traffic(port, 1);
    while (witness(port, quantity) - start[1] < amount && now() - began < PATIENCE_US)
        usleep(50000);
    set_traffic(port, 0);
    do {
        last = read_between(port, quantity, end);
        least = end[0] - start[1], most = end[1] - start[0];
    } while (most > least * 1.01 && now() - began < PATIENCE_US);
    if (least < amount || most > least * 1.01) {
        printf("cannot tell: the port carried too little traffic, or was never quiet\n");
        close_counter();
        exit(2);
    }
    printf("observed: it rose by %llu, and the port's own count by %.0f\n", (unsigned long long)(last - first), least);
    return last - first >= least * (1 - TOLERANCE) && last - first <= most * (1 + TOLERANCE);
}
