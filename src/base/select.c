#include "base/select.h"

#include "base/hash.h"

void select_rank(Ranked *items, size_t count, size_t rank)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;
    for (uint64_t seed = count; low < high;) {
        seed = hash_add(seed, 1);
        float pivot = items[low + (ptrdiff_t)(seed % (uint64_t)(high - low + 1))].key;
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (items[left].key < pivot)
                left++;
            while (items[right].key > pivot)
                right--;
            if (left <= right) {
                Ranked swapped = items[left];
                items[left++] = items[right];
                items[right--] = swapped;
            }
        }
        if ((ptrdiff_t)rank <= right)
            high = right;
        else if ((ptrdiff_t)rank >= left)
            low = left;
        else
            return;
    }
}
