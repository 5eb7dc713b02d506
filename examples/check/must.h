#pragma once

#include <stdio.h>
#include <stdlib.h>

#include <doca_error.h>

/* Ends the program unless the call succeeds. */
#define MUST(call) \
	do { \
		doca_error_t result_ = (call); \
		if (result_ != DOCA_SUCCESS) { \
			fprintf(stderr, "%s: %s\n", #call, doca_error_get_name(result_)); \
			exit(1); \
		} \
	} while (0)
