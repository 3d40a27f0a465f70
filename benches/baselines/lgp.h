// The paper's linear GP, hard-coded: 7 bits an instruction, first instruction lowest.
#include <stdint.h>

enum { LENGTH = 4, MUTATIONS = 40, PHENOTYPES = 16, GENOTYPES = 1 << 7 * LENGTH };

#define FIELD(shift) 1u << (shift), 2u << (shift), 3u << (shift)
#define INSTRUCTION(i) FIELD(7 * i), FIELD(7 * i + 2), FIELD(7 * i + 4), 64u << 7 * i
static const uint32_t mutation[MUTATIONS] = {INSTRUCTION(0), INSTRUCTION(1), INSTRUCTION(2), INSTRUCTION(3)};

// The four registers are the four nibbles of one word.
static inline unsigned phenotype_of(uint32_t program) {
    unsigned registers = 0x5300;
    for (int i = 0; i < LENGTH; i++, program >>= 7) {
        unsigned left = registers >> (program << 2 & 12), right = registers >> (program & 12);
        unsigned value = (left & right) ^ ((left ^ right) & -(program >> 4 & 1)) ^ -(program >> 5 & 1);
        unsigned result = program >> 4 & 4;
        registers ^= ((registers >> result ^ value) & 15) << result;
    }
    return registers & 15;
}
