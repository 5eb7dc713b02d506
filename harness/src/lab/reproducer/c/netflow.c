void *collect(void *bound)
{
    ssize_t size;

    while ((size = recv((intptr_t)bound, arrived + arrived_bytes, sizeof(arrived) - arrived_bytes, 0)) >= 0)
        arrived_bytes += size;
    return NULL;
}

void start_collector(void)
{
    int bound = bind_loopback(SOCK_DGRAM), room = 8 << 20;
    pthread_t thread;

    setsockopt(bound, SOL_SOCKET, SO_RCVBUF, &room, sizeof(room));
    pthread_create(&thread, NULL, collect, (void *)(intptr_t)bound);
}
