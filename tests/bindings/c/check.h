/// \file
/// Checks that report a failure and go on, so that no rank misses a collective call.
#ifndef CISTERN_TESTS_C_CHECK_H
#define CISTERN_TESTS_C_CHECK_H

#include <cistern/cistern.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define OK(call) check_status(call, CISTERN_OK, "", __FILE__, __LINE__)
/// The call returns `code`, and its message contains `text`.
#define FAILS(call, code, text) check_status(call, code, text, __FILE__, __LINE__)
/// Collective. The same, and all ranks have one message, which blames the last rank.
#define FAILS_EVERYWHERE(call, code, text) \
    (FAILS(call, code, text), check_same_error(__FILE__, __LINE__))

/// An array of numbers, as in `INTS(2, 3)`.
#define INTS(...) ((const int64_t[]){__VA_ARGS__})
#define REALS(...) ((const double[]){__VA_ARGS__})
#define TEXTS(...) ((const char* const[]){__VA_ARGS__})
/// Whether an array starts with these numbers.
#define HAS_INTS(array, ...) (memcmp(array, INTS(__VA_ARGS__), sizeof(INTS(__VA_ARGS__))) == 0)

extern int rank;
extern int ranks;
extern int failures;

void check_that(int holds, const char* condition, const char* file, int line);
void check_status(int status, int code, const char* text, const char* file, int line);
void check_same_error(const char* file, int line);

/// Whether a list has these strings, which `expected` separates by spaces. Frees the list.
int list_was(char** list, size_t count, const char* expected);

/// Collective. Opens a series without iterations, whatever an earlier run has left.
cistern_collector* open_empty(const char* name, int access, const char* options);
cistern_writer* begin(cistern_collector* out, int64_t iteration);

void test_placements(void);
void test_types(void);
void test_series(void);
void test_history(void);
void test_meshes(void);
void test_openpmd(void);
void test_errors(void);
void test_lifetimes(void);
void test_null_calls(void);

#endif
