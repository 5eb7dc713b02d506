/* The port's own count. The second argument of the program names another interface. */
uint64_t witness(const char *interface, const char *quantity)
{
    unsigned long long count = 0, number;
    char line[256], name[128], wanted[128];
    int is_shown = 0;

    setenv("INTERFACE", interface, 1);
    snprintf(wanted, sizeof(wanted), "%s_phy", quantity);
    FILE *tool = popen("ethtool -S \"$INTERFACE\"", "r");
    while (tool && fgets(line, sizeof(line), tool)) {
        if (sscanf(line, " %127[^:]: %llu", name, &number) == 2 && !strcmp(name, wanted))
            count = number, is_shown = 1;
    }
    if (!tool || pclose(tool) || !is_shown) {
        printf("cannot tell: `ethtool -S %s` shows no %s\n", interface, wanted);
        close_counter();
        exit(2);
    }
    return count;
}

/* Only the lab knows what its network may carry. */
void set_traffic(const char *interface, int is_on)
{
    printf(is_on ? "Send traffic through %s now, in both directions and at unlike rates.\n"
                 : "Stop the traffic through %s now.\n", interface);
}
