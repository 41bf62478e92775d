// Element types, in datasets and in attributes.

#include "check.h"

#include <complex.h>
#include <stdbool.h>

typedef struct {
    char tag[3];
    float velocity[2][3];
    int alive;
    double complex phase;
} Particle;

static const Particle particles[2] = {{"ab", {{1, 2, 3}, {4, 5, 6}}, 1, 1 + 2 * I},
                                      {"c", {{7, 8, 9}, {10, 11, 12}}, 0, 3 - 4 * I}};

static const cistern_type* particle_type(void) {
    const cistern_type* members[] = {NULL, NULL, CISTERN_INT32, CISTERN_COMPLEX128};
    const size_t offsets[] = {offsetof(Particle, tag), offsetof(Particle, velocity),
                              offsetof(Particle, alive), offsetof(Particle, phase)};
    const cistern_type* type = NULL;
    OK(cistern_type_string(3, &members[0]));
    OK(cistern_type_array(CISTERN_FLOAT32, 2, INTS(2, 3), &members[1]));
    OK(cistern_type_compound(sizeof(Particle), 4, TEXTS("tag", "velocity", "alive", "phase"),
                             offsets, members, &type));
    OK(cistern_type_free(members[0]));
    OK(cistern_type_free(members[1]));
    return type;
}

static void check_particle_type(const cistern_type* type) {
    const cistern_type* member = NULL;
    const cistern_type* element = NULL;
    const char* name = "";
    size_t number = 0;
    int kind = 0;
    int axes = 0;
    int64_t shape[CISTERN_MAX_AXES];
    OK(cistern_type_kind(type, &kind));
    OK(cistern_type_member_count(type, &number));
    CHECK(kind == CISTERN_KIND_COMPOUND && number == 4);
    FAILS(cistern_type_member(type, 4, &name, &number, &member), CISTERN_ERROR_USAGE, "than 4");
    OK(cistern_type_member(type, 1, &name, &number, &member));
    CHECK(strcmp(name, "velocity") == 0 && number == offsetof(Particle, velocity));
    OK(cistern_type_shape(member, &axes, shape));
    OK(cistern_type_size(member, &number));
    OK(cistern_type_element(member, &element));
    CHECK(axes == 2 && HAS_INTS(shape, 2, 3) && number == 24 && element == CISTERN_FLOAT32);
    OK(cistern_type_name(element, &name));
    CHECK(strcmp(name, "float32") == 0);
    OK(cistern_type_free(element));
    OK(cistern_type_free(member));
}

typedef struct {
    const char* name;
    const cistern_type* type;
    const cistern_type* stored;
    const void* pair;
} Sample;

#define SAMPLE(name, type, stored, c_type, ...)              \
    {                                                        \
        name, type, stored, (const c_type[]) { __VA_ARGS__ } \
    }
#define NUMBERS(name, type, c_type, ...) SAMPLE(name, type, type, c_type, __VA_ARGS__)

static const Sample samples[] = {
    NUMBERS("i1", CISTERN_INT8, int8_t, INT8_MIN, 1),
    NUMBERS("i2", CISTERN_INT16, int16_t, INT16_MIN, 1),
    NUMBERS("i4", CISTERN_INT32, int32_t, INT32_MIN, 1),
    NUMBERS("i8", CISTERN_INT64, int64_t, INT64_MIN, 1),
    NUMBERS("u1", CISTERN_UINT8, uint8_t, UINT8_MAX, 1),
    NUMBERS("u2", CISTERN_UINT16, uint16_t, UINT16_MAX, 1),
    NUMBERS("u4", CISTERN_UINT32, uint32_t, UINT32_MAX, 1),
    NUMBERS("u8", CISTERN_UINT64, uint64_t, UINT64_MAX, 1),
    NUMBERS("f2", CISTERN_FLOAT16, uint16_t, 0xc100, 0x3c00),
    NUMBERS("f4", CISTERN_FLOAT32, float, -2.5F, 1),
    NUMBERS("f8", CISTERN_FLOAT64, double, -2.5, 1),
    NUMBERS("longdouble", CISTERN_LONG_DOUBLE, long double, -2.5L, 1),
    NUMBERS("c8", CISTERN_COMPLEX64, float, -2.5F, 3, 1, 0),
    NUMBERS("c16", CISTERN_COMPLEX128, double, -2.5, 3, 1, 0),
    NUMBERS("clongdouble", CISTERN_LONG_DOUBLE_COMPLEX, long double, -2.5L, 3, 1, 0),
    NUMBERS("bool1", CISTERN_BOOL, bool, false, true),
    SAMPLE("bool2", CISTERN_BOOL16, CISTERN_BOOL, int16_t, 0, 1),
    SAMPLE("bool4", CISTERN_BOOL32, CISTERN_BOOL, int32_t, 0, 1),
    SAMPLE("bool8", CISTERN_BOOL64, CISTERN_BOOL, int64_t, 0, 1),
};
enum { SAMPLES = sizeof samples / sizeof samples[0] };

static void write_datasets(cistern_writer* step) {
    for (int i = 0; i < SAMPLES; ++i) {
        const Sample* one = &samples[i];
        OK(cistern_put(step, one->name, one->type, one->pair, 2, NULL, NULL, CISTERN_BORROW));
        OK(cistern_set_array_attribute(step, one->name, "pair", one->type, one->pair, 1, INTS(2)));
    }
    const cistern_type* type = particle_type();
    OK(cistern_put(step, "particles", type, particles, 2, NULL, NULL, CISTERN_BORROW));
    OK(cistern_set_attribute(step, "particles", "last", type, &particles[1]));
    OK(cistern_type_free(type));

    OK(cistern_type_strided(CISTERN_COMPLEX128, 1, INTS(2), INTS(sizeof(Particle)), &type));
    OK(cistern_put(step, "phases", type, &particles[0].phase, 2, NULL, NULL, CISTERN_BORROW));
    OK(cistern_type_free(type));

    OK(cistern_type_swapped(CISTERN_UINT16, &type));
    OK(cistern_write(step, "swapped", type, &(uint16_t){0x0102}, 1, NULL, NULL));
    OK(cistern_type_free(type));
    OK(cistern_write(step, "truth", CISTERN_BOOL32, (const int[]){256, 0, -1}, 3, NULL, NULL));
    const unsigned char mask[] = {255, 0, 2};
    const cistern_type* row = NULL;
    OK(cistern_type_array(CISTERN_BOOL, 1, INTS(3), &row));
    OK(cistern_type_compound(3, 1, TEXTS("flags"), &(size_t){0}, &row, &type));
    OK(cistern_write(step, "mask", CISTERN_BOOL, mask, 3, NULL, NULL));
    OK(cistern_set_attribute(step, "mask", "nested", type, mask));
    OK(cistern_type_free(type));
    OK(cistern_type_free(row));
    OK(cistern_put_strings(step, "words", TEXTS("", rank == 0 ? "größe" : "x"), 2, NULL, NULL));
}

static void write_attributes(cistern_writer* step) {
    const cistern_type* transposed = NULL;
    OK(cistern_type_strided(CISTERN_FLOAT32, 2, INTS(3, 2), INTS(4, 12), &transposed));
    OK(cistern_set_array_attribute(step, "", "matrix", transposed, particles[0].velocity, 2,
                                   INTS(3, 2)));
    OK(cistern_type_free(transposed));
    OK(cistern_set_array_attribute(step, "", "none", CISTERN_INT32, NULL, 1, INTS(0)));
    OK(cistern_set_attribute(step, CISTERN_FILE, "seed", CISTERN_INT16, &(int16_t){300}));
    OK(cistern_set_string_attribute(step, "a/group", "note", "it's \"µm\""));
    OK(cistern_set_strings_attribute(step, "a/group", "axes", TEXTS("r", "theta"), 2));
}

static void read_samples(const cistern_reader* reader) {
    for (int i = 0; i < SAMPLES; ++i) {
        const Sample* one = &samples[i];
        const cistern_type* type = NULL;
        long double pair[4] = {0};
        size_t bytes = 0;
        OK(cistern_type_size(one->type, &bytes));
        OK(cistern_dataset_type(reader, one->name, &type));
        CHECK(type == one->stored);
        OK(cistern_attribute_type(reader, one->name, "pair", &type));
        CHECK(type == one->stored);
        // A long double has padding, which need not come back.
        const int is_padded = type == CISTERN_LONG_DOUBLE || type == CISTERN_LONG_DOUBLE_COMPLEX;
        OK(cistern_read_box(reader, one->name, one->type, pair, 2, 1, INTS(2 * rank), INTS(2)));
        CHECK(is_padded ? pair[0] == -2.5L : memcmp((char*)pair, one->pair, 2 * bytes) == 0);
        memset(pair, 7, sizeof pair);
        OK(cistern_read_attribute(reader, one->name, "pair", one->type, pair, 2));
        CHECK(is_padded ? pair[0] == -2.5L : memcmp((char*)pair, one->pair, 2 * bytes) == 0);
    }
}

static void read_particles(const cistern_reader* reader) {
    const cistern_type* type = NULL;
    Particle one = particles[0];
    OK(cistern_dataset_type(reader, "particles", &type));
    check_particle_type(type);
    OK(cistern_type_free(type));

    type = particle_type();
    OK(cistern_read_box(reader, "particles", type, &one, 1, 1, INTS(1), INTS(1)));
    CHECK(strcmp(one.tag, "c") == 0 && one.velocity[1][2] == 12 && one.phase == 3 - 4 * I);
    one = particles[0];
    OK(cistern_read_attribute(reader, "particles", "last", type, &one, 1));
    CHECK(strcmp(one.tag, "c") == 0 && one.velocity[1][2] == 12 && one.phase == 3 - 4 * I);
    FAILS(cistern_read_attribute(reader, CISTERN_FILE, "seed", type, &one, 1),
          CISTERN_ERROR_MISMATCH, "stored as int16");
    OK(cistern_type_free(type));
}

static void read_strings(const cistern_reader* reader) {
    char** list = NULL;
    char* text = NULL;
    size_t count = 0;
    OK(cistern_read_strings(reader, "words", 1, INTS(1), INTS(1), &list, &count));
    CHECK(list_was(list, count, "größe"));
    OK(cistern_read_strings(reader, "words", 0, NULL, NULL, &list, &count));
    CHECK(count == 2 * (size_t)ranks && list[0][0] == '\0');
    OK(cistern_free((void*)list));
    OK(cistern_attributes(reader, "a/group", &list, &count));
    CHECK(list_was(list, count, "axes note"));
    OK(cistern_read_strings_attribute(reader, "a/group", "axes", &list, &count));
    CHECK(list_was(list, count, "r theta"));
    OK(cistern_read_string_attribute(reader, "a/group", "note", &text));
    CHECK(text != NULL && strcmp(text, "it's \"µm\"") == 0);
    OK(cistern_free(text));

    char padded[2][6];
    const cistern_type* type = NULL;
    OK(cistern_type_string(sizeof padded[0], &type));
    OK(cistern_read_attribute(reader, "a/group", "axes", type, padded, 2));
    CHECK(memcmp(padded, "r\0\0\0\0\0theta", sizeof padded) == 0);
    FAILS(cistern_read_attribute(reader, "a/group", "note", type, padded, 1),
          CISTERN_ERROR_MISMATCH, "does not fit");
    OK(cistern_type_free(type));
}

static void read_numbers(const cistern_reader* reader) {
    int64_t numbers[CISTERN_MAX_AXES];
    double seed = 0;
    int axes = 0;
    OK(cistern_attribute_shape(reader, "", "matrix", &axes, numbers));
    CHECK(axes == 2 && HAS_INTS(numbers, 3, 2));
    OK(cistern_read_attribute(reader, "", "matrix", CISTERN_INT64, numbers, 6));
    CHECK(HAS_INTS(numbers, 1, 4, 2, 5, 3, 6));
    OK(cistern_read_attribute(reader, "", "none", CISTERN_INT64, NULL, 0));
    OK(cistern_read_attribute(reader, CISTERN_FILE, "seed", CISTERN_FLOAT64, &seed, 1));
    CHECK(seed == 300);
    FAILS(cistern_read_attribute(reader, CISTERN_FILE, "seed", CISTERN_INT8, numbers, 1),
          CISTERN_ERROR_MISMATCH, "seed");
    FAILS(cistern_read_attribute(reader, "", "matrix", CISTERN_INT64, numbers, 5),
          CISTERN_ERROR_USAGE, "room for 6");
    FAILS(cistern_read_attribute(reader, "", "matrix", CISTERN_INT64, NULL, 6), CISTERN_ERROR_USAGE,
          "null");
    FAILS(cistern_read_attribute(reader, "", "seed", CISTERN_INT64, numbers, 1),
          CISTERN_ERROR_NOT_FOUND, "seed");
}

void test_types(void) {
    cistern_collector* out = open_empty("types", CISTERN_CREATE, NULL);
    cistern_writer* step = begin(out, 1);
    write_datasets(step);
    write_attributes(step);
    OK(cistern_commit(step));

    cistern_reader* reader = NULL;
    OK(cistern_open_iteration(out, 1, &reader));
    read_samples(reader);
    read_particles(reader);
    read_strings(reader);
    read_numbers(reader);
    OK(cistern_reader_free(reader));
    OK(cistern_close(out));
}
