// The census of any array of labels as a researcher would write it: one scan, union-find, and peeling for the cores.
// Its arguments are a file of int32 labels, where a negative one is undefined, and the radices.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_LOCI = 32, MOST_FOR_A_MATRIX = 8192 };
static uint32_t loci, radices[MOST_LOCI];

static inline int list_mutants(uint32_t genotype, uint32_t *mutants) {
    int listed = 0;
    for (uint32_t locus = loci, weight = 1, rest = genotype; locus--; weight *= radices[locus]) {
        uint32_t radix = radices[locus], letter = rest % radix, erased = genotype - letter * weight;
        rest /= radix;
        for (uint32_t other = 0; other + 1 < radix; other++) mutants[listed++] = erased + (other + (other >= letter)) * weight;
    }
    return listed;
}

static inline uint32_t root(uint32_t *up, uint32_t node) {
    for (; up[node] != node; node = up[node]) up[node] = up[up[node]];
    return node;
}

typedef struct {
    uint64_t key, count;
} Slot;

// The counter of a pair of phenotypes, in a hash table of 2^bits slots.
static inline uint64_t *hashed(Slot *table, int bits, uint64_t key) {
    uint64_t slot = key * 0xd6e8feb86659fd93u >> (64 - bits);
    while (table[slot].count && table[slot].key != key) slot = (slot + 1) % (1ull << bits);
    table[slot].key = key;
    return &table[slot].count;
}

int main(int count, char **arguments) {
    uint32_t size = 1, degree = 0, phenotypes = 0;
    for (; (int)loci + 2 < count; loci++) {
        radices[loci] = atoi(arguments[loci + 2]);
        size *= radices[loci];
        degree += radices[loci] - 1;
    }
    int32_t *label = malloc(sizeof *label * size);
    if (fread(label, sizeof *label, size, fopen(arguments[1], "rb")) != size) return 1;
    clock_t begin = clock();
    for (uint32_t g = 0; g < size; g++)
        if (label[g] >= (int32_t)phenotypes) phenotypes = label[g] + 1;

    int bits = 64 - __builtin_clzll((uint64_t)size * degree * 5 / 4);
    uint64_t *matrix = phenotypes <= MOST_FOR_A_MATRIX ? calloc(phenotypes, 8ull * phenotypes) : NULL;
    Slot *table = matrix ? NULL : calloc(1ull << bits, sizeof *table);
    uint32_t *nodes = malloc(sizeof *nodes * size), *met_by = calloc(phenotypes, sizeof *met_by), mutants[degree];
    int16_t *shell_of = malloc(sizeof *shell_of * size);
    uint64_t components = 0, adjacent = 0, pairs = 0, left = 0;
    for (uint32_t g = 0; g < size; g++) {
        int32_t own = label[g];
        shell_of[g] = -1;
        if (own < 0) continue;
        uint32_t top = nodes[g] = g, neutral = 0;
        met_by[own] = g + 1;
        for (int m = list_mutants(g, mutants); m--;) {
            uint32_t mutant = mutants[m];
            int32_t other = label[mutant];
            if (other < 0) continue;
            uint64_t pair = (uint64_t)own * phenotypes + other, *mutations = matrix ? matrix + pair : hashed(table, bits, pair);
            pairs += ++*mutations == 1;
            adjacent += met_by[other] != g + 1;
            met_by[other] = g + 1;
            neutral += other == own;
            if (other == own && mutant < g && (mutant = root(nodes, mutant)) != top) {
                nodes[mutant > top ? mutant : top] = mutant > top ? top : mutant;
                top = mutant > top ? top : mutant;
                components--;
            }
        }
        components++;
        shell_of[g] = neutral;
        left += neutral > 0;
    }

    uint64_t coreness = 0;
    for (int shell = 1; left; shell++) {
        uint32_t *end = nodes;
        for (uint32_t g = 0; g < size; g++)
            if (shell_of[g] == shell) *end++ = g;
        for (; end != nodes; coreness += shell, left--) {
            uint32_t g = *--end;
            for (int m = list_mutants(g, mutants); m--;)
                if (label[mutants[m]] == label[g] && shell_of[mutants[m]] > shell && --shell_of[mutants[m]] == shell)
                    *end++ = mutants[m];
        }
    }
    printf("%lu %lu %lu %lu %f\n", components, coreness, adjacent, pairs, (double)(clock() - begin) / CLOCKS_PER_SEC);
}
