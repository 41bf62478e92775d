#include "check.h"

int rank = 0;
int ranks = 1;
int failures = 0;

void check_that(int holds, const char* condition, const char* file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: rank %d: expected %s\n", file, line, rank, condition);
        ++failures;
    }
}

void check_status(int status, int code, const char* text, const char* file, int line) {
    const char* message = status != CISTERN_OK ? cistern_error_message() : "";
    if (status != code || strstr(message, text) == NULL) {
        fprintf(stderr, "%s:%d: rank %d: expected %d <%s>, received %d <%s>\n", file, line, rank,
                code, text, status, message);
        ++failures;
    }
}

void check_same_error(const char* file, int line) {
    char first[1024] = "";
    snprintf(first, sizeof first, "%s", cistern_error_message());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    check_that(strcmp(first, cistern_error_message()) == 0, "the message of rank 0", file, line);
    check_that(cistern_error_rank() == ranks - 1, "an error of the last rank", file, line);
}

int list_was(char** list, size_t count, const char* expected) {
    char joined[1024] = "";
    for (size_t i = 0; i < count; ++i) {
        const size_t used = strlen(joined);
        snprintf(joined + used, sizeof joined - used, "%s%s", i > 0 ? " " : "", list[i]);
    }
    CHECK(list != NULL && list[count] == NULL);
    OK(cistern_free((void*)list));
    return strcmp(joined, expected) == 0;
}

cistern_collector* open_empty(const char* name, int access, const char* options) {
    cistern_collector* out = NULL;
    int64_t old = CISTERN_NONE;
    OK(cistern_open(MPI_COMM_WORLD, name, access, options, &out));
    while (cistern_latest(out, &old) == CISTERN_OK && old != CISTERN_NONE &&
           cistern_remove_iteration(out, old) == CISTERN_OK) {
    }
    CHECK(old == CISTERN_NONE);
    return out;
}

cistern_writer* begin(cistern_collector* out, int64_t iteration) {
    cistern_writer* step = NULL;
    OK(cistern_begin(out, iteration, &step));
    return step;
}
