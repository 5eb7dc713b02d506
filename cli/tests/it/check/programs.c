/* Programs for the tests of `doca-hil check`. The first argument chooses one. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "metrics.h"

static schema_t *schema;
static source_t *shared;
static doca_telemetry_exporter_type_index_t type;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t is_asked_to_end;

static void prepare(void)
{
	schema = new_schema();
	type = add_type(schema);
	write_files(schema);
}

static void report(source_t *source, long count)
{
	for (long i = 0; i < count; i++) {
		struct port_sample sample = {.port = 1, .bytes = 1 + i * 2654435761u, .load = i};

		MUST(doca_telemetry_exporter_source_report(source, type, &sample, 1));
	}
}

static void finish(source_t *source)
{
	MUST(doca_telemetry_exporter_source_flush(source));
	MUST(doca_telemetry_exporter_source_destroy(source));
}

static void *with_own_source(void *id)
{
	source_t *source = new_source(schema, id, "ports");

	MUST(doca_telemetry_exporter_source_start(source));
	report(source, 500);
	finish(source);
	return NULL;
}

static void *under_a_lock(void *unused)
{
	for (int i = 0; i < 500; i++) {
		pthread_mutex_lock(&lock);
		report(shared, 1);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

/* The test makes a flush slow, so that these meet. */
static void *without_a_lock(void *unused)
{
	report(shared, 1);
	MUST(doca_telemetry_exporter_source_flush(shared));
	return unused;
}

static void in_threads(void *(*work)(void *))
{
	pthread_t threads[4];
	char *ids[] = {"a", "b", "c", "c"};

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, work, ids[i]);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void note_signal(int number)
{
	is_asked_to_end = number;
}

static void serve(int is_metrics)
{
	struct metrics metrics = {0};
	const char *port[] = {"p0"};

	if (is_metrics)
		metrics = start_metrics();
	for (int round = 0; !is_asked_to_end; round++) {
		if (is_metrics) {
			MUST(doca_telemetry_exporter_metrics_add_counter(metrics.source, now(), "rounds_total", round, metrics.labels, port));
			MUST(doca_telemetry_exporter_metrics_flush(metrics.source));
		} else {
			report(shared, 10);
			MUST(doca_telemetry_exporter_source_flush(shared));
			report(shared, 3);
		}
		if (round == 0)
			fclose(fopen("is-serving", "w"));
		usleep(20000);
	}
}

static void copy_into_a_buffer(void)
{
	struct {
		uint8_t port;
		uint64_t bytes;
		double load;
	} sample = {1, 1500, 0.5};
	unsigned char record[17] = {sample.port};

	memcpy(record + 1, &sample.bytes, 8);
	memcpy(record + 9, &sample.load, 8);
	MUST(doca_telemetry_exporter_source_report(shared, type, record, 1));
}

static void report_with_zeroed_padding(void)
{
	static struct {
		uint8_t port;
		uint64_t bytes;
		double load;
	} sample = {1, 1500, 0.5};

	MUST(doca_telemetry_exporter_source_report(shared, type, &sample, 1));
}

static void report_opaque(void)
{
	const doca_guid_t application = {1};

	for (int i = 0; i < 50; i++)
		MUST(doca_telemetry_exporter_source_opaque_report(shared, application, 1, 2, "an opaque event, repeated", 10 + i % 15));
}

#define IS(name) (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (IS("serve-metrics"))
		serve(1);
	if (IS("daemon")) {
		if (fork() != 0)
			return 0;
		setsid();
		for (int descriptor = 0; descriptor < 256; descriptor++)
			close(descriptor);
		usleep(200000);
	}
	prepare();
	if (IS("opaque") || IS("ipc"))
		doca_telemetry_exporter_schema_set_opaque_events_enabled(schema);
	if (IS("ipc"))
		doca_telemetry_exporter_schema_set_ipc_enabled(schema);
	if (IS("ipc") && argc > 2)
		doca_telemetry_exporter_schema_set_ipc_sockets_dir(schema, argv[2]);
	if (IS("bad-root"))
		doca_telemetry_exporter_schema_set_buf_data_root(schema, "/dev/null/data");
	shared = start(schema, "ports");

	if (IS("threads")) {
		in_threads(with_own_source);
		in_threads(under_a_lock);
	} else if (IS("race")) {
		in_threads(without_a_lock);
	} else if (IS("children")) {
		for (int i = 0; i < 3; i++) {
			if (fork() == 0) {
				with_own_source("child");
				_exit(0);
			}
		}
		while (wait(NULL) > 0)
			;
	} else if (IS("many")) {
		report(shared, atol(argv[2]));
	} else if (IS("many-sources")) {
		for (int i = 0; i < 1100; i++) {
			source_t *source = new_source(schema, "one of many", "ports");

			MUST(doca_telemetry_exporter_source_start(source));
			report(source, 1);
			finish(source);
		}
	} else if (IS("serve") || IS("serve-and-clean-up")) {
		if (!IS("serve"))
			signal(SIGINT, note_signal);
		serve(0);
	} else if (IS("copy")) {
		copy_into_a_buffer();
	} else if (IS("zeroed-padding")) {
		report_with_zeroed_padding();
	} else if (IS("opaque") || IS("ipc")) {
		report(shared, 20);
		report_opaque();
	} else if (IS("late-setting")) {
		doca_telemetry_exporter_schema_set_ipc_enabled(schema);
		report(shared, 1);
	} else if (IS("destroy-only")) {
		report(shared, 5);
		destroy(schema, shared);
		return 0;
	} else if (IS("echo")) {
		report(shared, 1);
		for (int i = 2; i < argc; i++)
			printf("[%s]", argv[i]);
		for (int next; (next = getchar()) != EOF;)
			putchar(next);
	} else if (!IS("nothing")) {
		report(shared, 5);
	}
	finish(shared);
	MUST(doca_telemetry_exporter_schema_destroy(schema));
	if (IS("crash"))
		abort();
	return IS("fail") ? 7 : 0;
}
