size_t varint(const unsigned char **at)
{
    size_t number = 0;

    for (int shift = 0; shift < 64; shift += 7) {
        number |= (size_t)(**at & 127) << shift;
        if (*(*at)++ < 128)
            break;
    }
    return number;
}

size_t little_endian(const unsigned char **at, int bytes)
{
    size_t number = 0;

    for (int byte = 0; byte < bytes; byte++)
        number |= (size_t)*(*at)++ << 8 * byte;
    return number;
}

/* Remote write compresses its requests with Snappy. */
size_t expand(const unsigned char *in, const unsigned char *end, unsigned char *out, size_t room)
{
    size_t done = 0;

    for (varint(&in); in < end;) {
        size_t kind = *in & 3, upper = *in++ >> 2, length = upper + 1, back = 0;

        if (kind == 0 && upper >= 60)
            length = little_endian(&in, upper - 59) + 1;
        else if (kind == 1)
            length = (upper & 7) + 4, back = (upper >> 3) << 8 | little_endian(&in, 1);
        else if (kind > 1)
            back = little_endian(&in, kind == 2 ? 2 : 4);
        if (back > done || length > room - done || (kind == 0 && in + length > end))
            give_up("a request is not Snappy");
        for (; length > 0; length--, done++)
            out[done] = kind == 0 ? *in++ : out[done - back];
    }
    return done;
}

void *serve(void *accepted)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Type: application/x-protobuf\r\nContent-Length: 0\r\n\r\n";
    FILE *in = fdopen((intptr_t)accepted, "r");
    size_t length = 0;
    int is_snappy = 0;
    char line[4096];

    while (fgets(line, sizeof(line), in)) {
        if (!strncasecmp(line, "content-length:", 15))
            length = strtoul(line + 15, NULL, 10);
        else if (strcasestr(line, "content-encoding: snappy"))
            is_snappy = 1;
        else if (strcasestr(line, "content-encoding: gzip") || strcasestr(line, "chunked"))
            give_up("this receiver reads neither gzip nor chunks");
        if (strcmp(line, "\r\n"))
            continue;

        unsigned char *body = calloc(length + 16, 1);
        if (!body || fread(body, 1, length, in) != length)
            break;
        pthread_mutex_lock(&lock);
        if (is_snappy)
            length = expand(body, body + length, arrived + arrived_bytes, sizeof(arrived) - arrived_bytes);
        else if (length < sizeof(arrived) - arrived_bytes)
            memcpy(arrived + arrived_bytes, body, length);
        else
            give_up("too much has arrived");
        arrived_bytes += length;
        pthread_mutex_unlock(&lock);
        free(body);
        send(fileno(in), reply, strlen(reply), MSG_NOSIGNAL);
        length = is_snappy = 0;
    }
    fclose(in);
    return NULL;
}

void *accept_all(void *bound)
{
    pthread_t thread;
    int accepted;

    while ((accepted = accept((intptr_t)bound, NULL, NULL)) >= 0)
        pthread_create(&thread, NULL, serve, (void *)(intptr_t)accepted);
    return NULL;
}

void start_receiver(void)
{
    int bound = bind_loopback(SOCK_STREAM);
    pthread_t thread;

    listen(bound, 16);
    setenv("no_proxy", "*", 1);
    pthread_create(&thread, NULL, accept_all, (void *)(intptr_t)bound);
}

/* The part of what has arrived that is searched. */
const unsigned char *from, *to;

int in_all_requests(void)
{
    from = arrived, to = arrived + arrived_bytes;
    return 1;
}

const unsigned char *next(const unsigned char *start, const char *text)
{
    return memmem(start, to - start, text, strlen(text));
}

/* Narrows the search to the last point with this label, which lies that many messages deep. */
int in_the_point_of(const char *label, int depth)
{
    const unsigned char *last = NULL;

    in_all_requests();
    for (const unsigned char *at = next(from, label); at; at = next(at + 1, label))
        last = at;
    while (last && depth > 0 && from < last) {
        size_t wire_type = varint(&from) & 7;
        size_t length = wire_type == 1 ? 8 : wire_type == 5 ? 4 : varint(&from);

        if (wire_type == 2 && length > (size_t)(last - from))
            to = length < (size_t)(to - from) ? from + length : to, depth--;
        else if (wire_type != 0)
            from += length;
    }
    return depth == 0;
}

/* In both protocols a value follows its key, with only tags and lengths between. */
int has_pair(const char *key, const char *value)
{
    for (const unsigned char *at = next(from, key); at; at = next(at + 1, key)) {
        for (int gap = 1; gap < 6; gap++) {
            const unsigned char *text = at + strlen(key) + gap;

            if (varint(&text) == strlen(value) && !memcmp(text, value, strlen(value)))
                return 1;
        }
    }
    return 0;
}

int has_number(const void *eight_bytes)
{
    return memmem(from, to - from, eight_bytes, 8) != NULL;
}
