// Walks or climbs between all pairs of linear GP phenotypes: walk HILL_CLIMB WALKS. Prints steps and seconds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "lgp.h"

// A multiplicative generator with 128 bits of state: one of the fastest that pass the usual tests.
static inline uint32_t next(__uint128_t *state) { return (*state *= 0xda942042e4dd58b5u) >> 96; }

static inline uint64_t steps_to(unsigned target, uint32_t program, int climbing, __uint128_t *state) {
    uint64_t steps = 0;
    for (int distance = __builtin_popcount(phenotype_of(program) ^ target); distance; steps++) {
        uint32_t mutant = program ^ mutation[(uint64_t)next(state) * MUTATIONS >> 32];
        int further = __builtin_popcount(phenotype_of(mutant) ^ target);
        if (!climbing || further <= distance) program = mutant, distance = further;
    }
    return steps;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    int climbing = atoi(arguments[1]), walks = atoi(arguments[2]), drawn[PHENOTYPES] = {0};
    uint32_t *starts = malloc(sizeof(uint32_t) * PHENOTYPES * walks);
    __uint128_t state = 0x9e3779b97f4a7c15u;
    for (int missing = PHENOTYPES * walks; missing;) {
        uint32_t program = next(&state) >> 4;
        unsigned source = phenotype_of(program);
        if (drawn[source] < walks) starts[source * walks + drawn[source]++] = program, missing--;
    }
    uint64_t steps = 0;
    clock_t begin = clock();
    for (unsigned target = 0; target < PHENOTYPES; target++)
        for (int start = 0; start < PHENOTYPES * walks; start++)
            steps += climbing ? steps_to(target, starts[start], 1, &state) : steps_to(target, starts[start], 0, &state);
    printf("%lu %f\n", steps, (double)(clock() - begin) / CLOCKS_PER_SEC);
}
