/* Branches, and how a warp's lanes part and meet again.
 *
 * Where a branch divides a path, the lanes that fall through go first and the others are parked. Paths join only where
 * the code says so: at BSYNC, WARPSYNC and a block's barrier. A path that has to wait gives way to the one parked last.
 */
#include "warp.h"

namespace sass
{
namespace
{

uint32_t index_at(const Warp &warp, const Instruction &op, uint32_t address)
{
    if (address % INSTRUCTION_BYTES || address / INSTRUCTION_BYTES >= warp.block->kernel->code.size())
        stop(op, "a jump to 0x%x, where there is no instruction", address);
    return address / INSTRUCTION_BYTES;
}

void jump(Warp &warp, const Instruction &op, Mask lanes, uint32_t address)
{
    if (lanes == warp.path.lanes)
        warp.path.next = index_at(warp, op, address);
    else if (lanes) {
        warp.parked.push_back({index_at(warp, op, address), lanes});
        warp.path.lanes &= ~lanes;
    }
}

/* Those of `lanes` whose value is the first one's. */
Mask alike(Source values, Mask lanes)
{
    uint32_t first = values[first_lane(lanes)];
    return lanes & lanes_where([&](unsigned i) { return values[i] == first; });
}

/* Each lane goes to `offset` beyond its own value of `target`. */
void jump_by_register(Warp &warp, const Instruction &op, Mask lanes, Source target, uint32_t offset)
{
    for (Mask group; lanes; lanes &= ~group) {
        group = alike(target, lanes);
        jump(warp, op, group, target[first_lane(group)] + offset);
    }
}

/* The lanes of a vote's or shuffle's mask. CUDA would excuse those that have exited; the simulator does not. */
Mask named_lanes(const Warp &warp, const Instruction &op, Mask mask)
{
    if (Mask gone = mask & warp.launched & ~warp.alive)
        stop(op, "block %u, warp %u: lanes %08x are missing from a vote or shuffle with the mask %08x",
             warp.rows[BLOCK][0], warp.rows[THREAD][0] / WARP, gone, mask);
    return mask & warp.launched;
}

/* BRA.DIV is taken, by the whole path, unless the path is exactly the lanes of a mask and all pass the guard. */
void branch(Warp &warp, Instruction &op, Mask lanes)
{
    if (!op.ignores_guard)
        return jump(warp, op, lanes & warp.condition(op), op.last_immediate());
    Mask named = op.source_count > 1 ? named_lanes(warp, op, warp.source(op, 0)[0]) : warp.alive;
    bool converged = lanes == warp.path.lanes && lanes == named;
    if (converged == op.has(CONV))
        jump(warp, op, warp.path.lanes, op.last_immediate());
}

void branch_indirectly(Warp &warp, Instruction &op, Mask lanes)
{
    jump_by_register(warp, op, lanes, warp.source(op, 0), warp.path.next * INSTRUCTION_BYTES + op.sources[1].flip);
}

/* The caller has put the address to return to in a register. */
void call(Warp &warp, Instruction &op, Mask lanes)
{
    if (op.source_count > 1)
        stop(op, "unknown operand: a call through a register");
    jump(warp, op, lanes & warp.condition(op), op.last_immediate());
}

void return_from_call(Warp &warp, Instruction &op, Mask lanes)
{
    jump_by_register(warp, op, lanes & warp.condition(op), warp.source(op, 0), op.last_immediate());
}

void exit_lanes(Warp &warp, Instruction &op, Mask lanes)
{
    lanes &= warp.condition(op);
    warp.alive &= ~lanes;
    warp.path.lanes &= ~lanes;
}

/* Leaves only `lanes` in the current path, and parks the rest before the instruction `next`. */
void narrow_path(Warp &warp, Mask lanes, uint32_t next)
{
    if (lanes != warp.path.lanes)
        warp.parked.push_back({next, warp.path.lanes & ~lanes});
    warp.path.lanes = lanes;
}

/* Lanes with one mask do a collective together even from different branches, whose copies of it use the same registers.
 */
bool same_meeting(const Warp &warp, const Path &a, const Path &b)
{
    const std::vector<Instruction> &code = warp.block->kernel->code;
    return a.wait == b.wait &&
           (a.wait == Wait::COLLECTIVE ? a.awaited == b.awaited && code[a.next].text == code[b.next].text
                                       : a.next == b.next);
}

/* Joins the paths that wait at the same place, and parks the result unless it holds all the lanes that it awaits. */
void wait(Warp &warp, Wait kind, unsigned barrier, Mask awaited)
{
    Path joined = {warp.path.next, warp.path.lanes, kind, barrier, awaited};
    for (size_t i = warp.parked.size(); i--;)
        if (const Path &other = warp.parked[i]; same_meeting(warp, other, joined)) {
            joined.lanes |= other.lanes;
            joined.awaited |= other.awaited;
            warp.parked.erase(warp.parked.begin() + static_cast<ptrdiff_t>(i));
        }
    bool waits = kind == Wait::BLOCK_BARRIER || joined.awaited & warp.alive & ~joined.lanes;
    if (waits)
        warp.parked.push_back(joined);
    warp.path.lanes = waits ? 0 : joined.lanes;
}

Mask union_of(Source masks, Mask lanes)
{
    Mask all = 0;
    for (unsigned i = 0; i < WARP; i++)
        all |= choose(holds(lanes, i), masks[i], 0);
    return all;
}

/* BSSY: a convergence barrier notes the lanes that are to meet at its BSYNC. */
void start_convergence(Warp &warp, Instruction &op, Mask lanes)
{
    lanes &= warp.condition(op);
    assign(warp.rows[op.sources[0].row], row_of([&](unsigned) { return lanes; }), lanes);
}

void converge(Warp &warp, Instruction &op, Mask lanes)
{
    narrow_path(warp, lanes, warp.path.next);
    if (!warp.parked.empty())
        wait(warp, Wait::CONVERGENCE, op.sources[0].row, union_of(warp.source(op, 0), lanes));
}

/* BREAK: these lanes will not come to the barrier. Other lanes may be using the same barrier for another meeting. */
void leave_convergence(Warp &warp, Instruction &op, Mask lanes)
{
    lanes &= warp.condition(op);
    Row &barrier = warp.rows[op.sources[0].row];
    Mask members = union_of(warp.source(op, 0), lanes);
    assign(barrier, row_of([&](unsigned i) { return barrier[i] & ~lanes; }), members);
    for (Path &path : warp.parked)
        if (path.wait == Wait::CONVERGENCE && path.barrier == op.sources[0].row && path.lanes & members)
            path.awaited &= ~lanes;
}

/* Saves a convergence barrier in a register, or restores it. */
void move_barrier(Warp &warp, Instruction &op, Mask lanes)
{
    assign(warp.rows[op.result], warp.rows[op.sources[0].row], lanes);
    if (op.has(CLEAR))
        assign(warp.rows[op.sources[0].row], warp.rows[ZERO], lanes);
}

/* With .EXCLUSIVE or .COLLECTIVE, what follows runs once for each distinct mask. */
void synchronise_warp(Warp &warp, Instruction &op, Mask lanes)
{
    narrow_path(warp, lanes, warp.path.next);
    if (op.has(ALL))
        return wait(warp, Wait::WARP_SYNC, 0, warp.alive);
    Source masks = warp.source(op, 0);
    if (op.has(EXCLUSIVE) || op.has(COLLECTIVE))
        narrow_path(warp, alike(masks, lanes), warp.path.next - 1);
    if (op.has(COLLECTIVE))
        assign(warp.rows[AFTER_COLLECTIVE], row_of([&](unsigned) { return op.last_immediate(); }), warp.path.lanes);
    wait(warp, op.has(COLLECTIVE) ? Wait::COLLECTIVE : Wait::WARP_SYNC, 0,
         named_lanes(warp, op, union_of(masks, warp.path.lanes)));
}

/* Each lane goes back to the address that its own WARPSYNC.COLLECTIVE named. */
void end_collective(Warp &warp, Instruction &op, Mask lanes)
{
    jump_by_register(warp, op, lanes, {warp.rows[AFTER_COLLECTIVE].data(), ~0u, 0, 0}, 0);
}

/* The sources are the barrier's number and, unless it is for the whole block, how many threads it waits for. */
void arrive_at_barrier(Warp &warp, Instruction &op, Mask lanes)
{
    unsigned number = warp.source(op, 0)[first_lane(lanes)] % std::size(warp.block->barriers);
    BlockBarrier &barrier = warp.block->barriers[number];
    barrier.expected = op.source_count > 1 ? warp.source(op, 1)[first_lane(lanes)] : warp.block->threads;
    barrier.arrived += __builtin_popcount(lanes);
    barrier.votes += __builtin_popcount(lanes & warp.condition(op));
    narrow_path(warp, lanes, warp.path.next);
    wait(warp, Wait::BLOCK_BARRIER, number, 0);
}

void read_barrier_result(Warp &warp, Instruction &op, Mask lanes)
{
    warp.write(op, lanes, [&](unsigned) { return warp.barrier_result; });
    warp.set_flag(op, 0, lanes, warp.barrier_result ? ALL_LANES : 0);
}

void trap(Warp &warp, Instruction &op, Mask lanes)
{
    stop(op, "thread %u of block %u trapped", warp.rows[THREAD][first_lane(lanes)], warp.rows[BLOCK][0]);
}

/* Memory is always coherent here, and nothing takes time. */
void nothing(Warp &, Instruction &, Mask)
{
}

} // namespace

bool Warp::resume()
{
    /* Lanes at different WARPSYNC instructions satisfy each other, but stay apart. */
    Mask synchronising = 0;
    for (const Path &other : parked)
        synchronising |= other.wait == Wait::WARP_SYNC ? other.lanes : 0;
    for (Path &other : parked) {
        Mask present = other.wait == Wait::WARP_SYNC ? synchronising : other.lanes;
        if (other.wait != Wait::BLOCK_BARRIER && !(other.awaited & alive & ~present))
            other.wait = Wait::NOTHING;
    }
    for (size_t i = parked.size(); i--;)
        if (parked[i].wait == Wait::NOTHING) {
            path = parked[i];
            parked.erase(parked.begin() + static_cast<ptrdiff_t>(i));
            return true;
        }
    return false;
}

void Warp::release(unsigned barrier, const BlockBarrier &state)
{
    for (Path &other : parked)
        if (other.wait == Wait::BLOCK_BARRIER && other.barrier == barrier) {
            const Instruction &op = block->kernel->code[other.next - 1];
            if (op.has(RED))
                barrier_result = op.has(POPC)  ? state.votes
                                 : op.has(AND) ? state.votes == state.arrived
                                               : state.votes > 0;
            other.wait = Wait::NOTHING;
        }
}

Opcodes control_opcodes()
{
    return {
        {"BRA", branch, 0, "DIV CONV U"},
        {"BRX", branch_indirectly, 0, ""},
        {"BRXU", branch_indirectly, 0, ""},
        {"CALL", call, 0, "REL NOINC"},
        {"RET", return_from_call, 0, "REL NODEC"},
        {"EXIT", exit_lanes, 0, ""},
        {"BSSY", start_convergence, 0, ""},
        {"BSYNC", converge, 0, ""},
        {"BREAK", leave_convergence, 0, ""},
        {"BMOV", move_barrier, RESULT, "32 CLEAR"},
        {"WARPSYNC", synchronise_warp, 0, "ALL EXCLUSIVE COLLECTIVE"},
        {"BAR", arrive_at_barrier, 0, "SYNC RED POPC AND OR DEFER_BLOCKING"},
        {"B2R", read_barrier_result, RESULT | ONE_FLAG, "RESULT"},
        {"BPT", trap, 0, "TRAP"},
        {"NOP", nothing, 0, ""},
        {"YIELD", nothing, 0, ""},
        {"ENDCOLLECTIVE", end_collective, 0, ""},
        {"NANOSLEEP", nothing, 0, ""},
        {"MEMBAR", nothing, 0, "SC ALL CTA GPU SYS"},
        {"ERRBAR", nothing, 0, ""},
        {"CGAERRBAR", nothing, 0, ""},
        {"CCTL", nothing, 0, "E PF1 PF2 IVALL"},
    };
}

} // namespace sass
