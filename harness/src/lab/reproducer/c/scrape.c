int scrape(void)
{
    static const char request[] = "GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n";
    struct timeval patience = {.tv_sec = 2};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    ssize_t size;

    arrived_bytes = 0;
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    if (!connect(connection, (void *)&loopback, sizeof(loopback)) &&
        send(connection, request, strlen(request), MSG_NOSIGNAL) > 0) {
        while ((size = read(connection, arrived + arrived_bytes, sizeof(arrived) - 1 - arrived_bytes)) > 0)
            arrived_bytes += size;
    }
    arrived[arrived_bytes] = 0;
    close(connection);
    return arrived_bytes > 0;
}

int is_near(double seen, double sent, double error)
{
    return seen == sent || (isnan(seen) && isnan(sent)) || (isfinite(sent) && fabs(seen - sent) <= fabs(sent) * error);
}

/* The bound is that of a histogram's bucket, or else NAN. */
int has_line(const char *name, const char **labels, double bound, double value, double error)
{
    char *copy = strdup((char *)arrived), *rest = copy, *line;
    int found = 0;

    while (!found && (line = strsep(&rest, "\n"))) {
        const char *bucket = strstr(line, "le=\""), *end = strrchr(line, '}');

        found = end && !strncmp(line, name, strlen(name)) && is_near(strtod(end + 1, NULL), value, error) &&
                (isnan(bound) || (bucket && is_near(strtod(bucket + 4, NULL), bound, 5e-6)));
        for (const char **label = labels; found && *label; label++)
            found = strstr(line, *label) != NULL;
    }
    free(copy);
    return found;
}
