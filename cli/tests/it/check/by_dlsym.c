/* Opens DOCA at run time, and takes each function with dlsym. It starts a source that has no name. */
#include <dlfcn.h>
#include <stddef.h>

#define CALL(name, ...) ((int (*)())dlsym(library, "doca_telemetry_exporter_" #name))(__VA_ARGS__)

int main(void)
{
	void *schema, *source;

	/* A probe must find no function while DOCA is not loaded. */
	if (dlsym(dlopen(NULL, RTLD_NOW), "doca_telemetry_exporter_schema_init") != NULL)
		return 1;
	void *library = dlopen("libdoca_telemetry_exporter.so.2", RTLD_NOW | RTLD_LOCAL);

	CALL(schema_init, "loaded", &schema);
	CALL(schema_start, schema);
	CALL(source_create, schema, &source);
	CALL(source_start, source);
	return 0;
}
