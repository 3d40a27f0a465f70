// The linear GP census as a researcher would write it: one scan, union-find, and peeling for the cores.
#include <stdio.h>
#include <stdlib.h>

#include "lgp.h"

static uint64_t transitions[PHENOTYPES][PHENOTYPES], histogram[PHENOTYPES][MUTATIONS + 1][PHENOTYPES];

static inline uint32_t root(uint32_t *up, uint32_t node) {
    for (; up[node] != node; node = up[node]) up[node] = up[up[node]];
    return node;
}

int main(void) {
    uint8_t *restrict label = malloc(GENOTYPES), *restrict degree = malloc(GENOTYPES);
    uint32_t *restrict nodes = malloc(sizeof(uint32_t) * GENOTYPES);
    for (uint32_t g = 0; g < GENOTYPES; g++) label[g] = phenotype_of(g);

    uint64_t components = 0;
    for (uint32_t g = 0; g < GENOTYPES; g++) {
        unsigned own = label[g], reached = 1u << own, neutral = 0;
        uint32_t top = nodes[g] = g;
        components++;
        for (int m = 0; m < MUTATIONS; m++) {
            uint32_t mutant = g ^ mutation[m];
            unsigned other = label[mutant];
            transitions[own][other]++;
            reached |= 1u << other;
            neutral += other == own;
            if (other == own && mutant < g && (mutant = root(nodes, mutant)) != top) {
                nodes[mutant > top ? mutant : top] = mutant > top ? top : mutant;
                top = mutant > top ? top : mutant;
                components--;
            }
        }
        degree[g] = neutral;
        histogram[own][neutral][__builtin_popcount(reached) - 1]++;
    }

    uint64_t coreness = 0;
    for (unsigned shell = 0; shell <= MUTATIONS; shell++) {
        uint32_t *end = nodes;
        for (uint32_t g = 0; g < GENOTYPES; g++)
            if (degree[g] == shell) *end++ = g;
        for (; end != nodes; coreness += shell) {
            uint32_t g = *--end;
            unsigned own = label[g];
            for (int m = 0; m < MUTATIONS; m++) {
                uint32_t mutant = g ^ mutation[m];
                if (degree[mutant] > shell && label[mutant] == own && --degree[mutant] == shell) *end++ = mutant;
            }
        }
    }
    printf("%lu %lu %lu %lu\n", components, coreness, transitions[6][9], histogram[4][21][7]);
}
