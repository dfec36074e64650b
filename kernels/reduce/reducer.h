/* What becomes of a contact, for spheres and robots on every back end.
 *
 * A reducer has an early-out bound, which starts at the query's limit and never rises. Only a contact whose distance is
 * under the bound matters, so the broad and narrow phases cull with it, and minus infinity means that the answer is
 * settled. Each reducer is a file with the functions below, and a row in EACH_REDUCER.
 */
#pragma once

#include "layout/query_args.h"
#include "reduce/any.h"
#include "reduce/least.h"
#include "reduce/nearest.h"
#include "reduce/sum.h"

/* X(the Mode's suffix, the prefix of the reducer's functions, ...) */
#define EACH_REDUCER(X, ...) EACH_FOLDING_REDUCER(X, __VA_ARGS__) X(CONTACTS, nearest, __VA_ARGS__)
/* Those that keep one term, where the other keeps a list. */
#define EACH_FOLDING_REDUCER(X, ...) \
    X(DISTANCE, least, __VA_ARGS__) X(COST, sum, __VA_ARGS__) X(COLLIDE, any, __VA_ARGS__)

typedef struct Reducer {
    Mode mode;   /* where this is a constant, only that reducer's code remains */
    float limit; /* metres: max_distance, the activation distance, or the margin */
    float weight;
} Reducer;

#define REDUCER_CASE(NAME, name, mode, call) \
    if ((mode) == MODE_##NAME)               \
        return name##_##call;
#define RETURN_BY_REDUCER(mode, call)      \
    EACH_REDUCER(REDUCER_CASE, mode, call) \
    __builtin_unreachable()

/* Whether the terms of all contacts are added up. If not, each contact's term replaces the one before. */
LW_INLINE bool reducer_adds(Mode mode)
{
    RETURN_BY_REDUCER(mode, adds());
}

/* The bound after a contact at this distance, which need not be under the bound. */
LW_INLINE Lanes reducer_bound_after(Mode mode, Lanes bound, Lanes distance)
{
    RETURN_BY_REDUCER(mode, bound_after(bound, distance));
}

/* The bound with which to go on from a finished value, such as an earlier checker's. */
LW_INLINE Lanes reducer_bound_at(Reducer reducer, Lanes value)
{
    RETURN_BY_REDUCER(reducer.mode, bound_at(value, reducer.limit));
}

/* A contact's value and gradients. */
LW_INLINE Term reducer_term(Reducer reducer, Contact contact)
{
    RETURN_BY_REDUCER(reducer.mode, term(contact, reducer.limit, reducer.weight));
}

/* The result, from the last bound and the sum of the terms' values. */
LW_INLINE Lanes reducer_value(Mode mode, Lanes bound, Lanes sum)
{
    RETURN_BY_REDUCER(mode, value(bound, sum));
}

/* The result for unusable input, which must never read as free. */
LW_INLINE Lanes reducer_worst(Mode mode)
{
    RETURN_BY_REDUCER(mode, worst());
}

/* Whether a finished value is nearer to collision than another. */
LW_INLINE Mask reducer_prefers(Mode mode, Lanes value, Lanes other)
{
    RETURN_BY_REDUCER(mode, prefers(value, other));
}

/* The result over two sets of contacts, from the result of each. */
LW_INLINE Lanes reducer_merge(Mode mode, Lanes first, Lanes second)
{
    return reducer_adds(mode) ? first + second : lanes_select(reducer_prefers(mode, second, first), second, first);
}
