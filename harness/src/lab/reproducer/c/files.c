#include <ftw.h>

/* Shorter parts of a record occur by chance. */
#define LEAST_PART 8

int take_file(const char *path, const struct stat *about, int kind)
{
    FILE *file = kind == FTW_F ? fopen(path, "rb") : NULL;

    if (file) {
        arrived_bytes += fread(arrived + arrived_bytes, 1, sizeof(arrived) - arrived_bytes, file);
        fclose(file);
    }
    return 0;
}

/* The format is closed, and a page boundary may split a record. */
int is_stored(const char *root, const char *record, size_t size)
{
    size_t found = size;

    arrived_bytes = 0;
    ftw(root, take_file, 8);
    while (found >= LEAST_PART && !was_received(record, found))
        found--;
    if (found == size || found < LEAST_PART)
        return found == size;
    /* The next page may begin as the record goes on. */
    for (size_t split = found; split >= LEAST_PART && split + LEAST_PART > found; split--) {
        if (size - split >= LEAST_PART && was_received(record + split, size - split))
            return 1;
    }
    return 0;
}
