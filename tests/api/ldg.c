#include "simd/ldg.h"
#include "support/basics.h"

typedef enum Shade { LIGHT, DARK } Shade;

typedef struct Id {
    int32_t value;
} Id;

typedef struct LW_ALIGN(16) Record {
    float numbers[6];
    Id id;
    Shade shade;
} Record;

Test(ldg, loads_every_form_and_evaluates_its_argument_once)
{
    const Record records[] = {{{0}}, {{1, 2, 3, 4, 5, 6}, {7}, DARK}}, *record = records + 1;
    const LW_SPAN(Record) span = {records, LENGTH(records)};
    const float *number = record->numbers;
    cr_assert(lw_ldg(number++) == 1 && number == record->numbers + 1);
    cr_assert(lw_ldg(&record->shade) == DARK);
    cr_assert(lw_ldg(&record->id).value == 7);
    cr_assert(lw_ldg(record).numbers[5] == 6);
    cr_assert(lw_ldg_at(span, 1).id.value == 7);
}
