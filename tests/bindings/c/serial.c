// Without MPI: null arguments, and reading what 3 ranks have left in the directory `argv[1]`.

#include "check.h"

static void test_listing(const char* directory) {
    char name[1024];
    cistern_series* series = NULL;
    cistern_reader* reader = NULL;
    char* file = NULL;
    char** names = NULL;
    int64_t* ids = NULL;
    int64_t values[3];
    size_t count = 0;
    int found = 0;
    snprintf(name, sizeof name, "%s/changes", directory);
    FAILS(cistern_series_open_with(name, -1, 0, &series), CISTERN_ERROR_USAGE, "threads");
    OK(cistern_series_open(name, &series));
    OK(cistern_series_iterations(series, &ids, &count));
    CHECK(count == 2 && HAS_INTS(ids, 1, 2));
    OK(cistern_free(ids));
    OK(cistern_series_latest(series, &values[0]));
    OK(cistern_series_wait_for_next(series, CISTERN_NONE, 0, &values[1]));
    OK(cistern_series_wait_for_next(series, 2, 0, &values[2]));
    CHECK(HAS_INTS(values, 2, 1, CISTERN_NONE));
    FAILS(cistern_series_remove_iteration(series, 3), CISTERN_ERROR_NOT_FOUND, "3");
    OK(cistern_series_file(series, 1, &file));
    OK(cistern_series_open_iteration(series, 1, &reader));
    OK(cistern_series_free(series));

    OK(cistern_datasets(reader, &names, &count));
    CHECK(list_was(names, count, "grown kept"));
    OK(cistern_groups(reader, &names, &count));
    CHECK(list_was(names, count, ""));
    OK(cistern_read(reader, "kept", CISTERN_INT64, values, 3, NULL));
    CHECK(HAS_INTS(values, 0, 1, 2));
    OK(cistern_reader_free(reader));

    FAILS(cistern_open_file_with(file, -1, 0, &reader), CISTERN_ERROR_USAGE, "threads");
    OK(cistern_open_file_with(file, 2, 1, &reader));
    OK(cistern_contains(reader, "data/1/kept", &found));
    CHECK(found == 1);
    OK(cistern_contains(reader, "kept", &found));
    CHECK(found == 0);

    char* version = NULL;
    OK(cistern_read_string_attribute(reader, "header", "cisternVersion", &version));
    CHECK(version != NULL && strcmp(version, cistern_version()) == 0);
    OK(cistern_free(version));
    OK(cistern_reader_free(reader));
    OK(cistern_free(file));
}

int main(int argc, char** argv) {
    cistern_collector* out = NULL;
    cistern_reader* reader = NULL;
    CHECK(cistern_error_message()[0] == '\0' && cistern_error_rank() == CISTERN_NONE);
    test_null_calls();
    FAILS(cistern_open(MPI_COMM_WORLD, "early", CISTERN_CREATE, NULL, &out), CISTERN_ERROR_USAGE,
          "MPI_Init");
    FAILS(cistern_open_file(argv[0], &reader), CISTERN_ERROR_FORMAT, "");
    test_listing(argv[argc - 1]);
    return failures > 0;
}
