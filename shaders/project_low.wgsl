// The projection at a low degree: Σ value x basis x solid angle, over one block of the octant.
//
// A thread keeps a group of coefficients in registers over the whole block, and only then does the
// workgroup reduce them. A step is a square of folded samples, one to a thread. Steps run down a
// strip, then on to the next strip, then on to the next side.
//
// Needs: gather, basis_low, stash, and a `share_*` file. Provides: project.

const_assert SQUARE * SQUARE == THREADS;

// A step's side of the octant, and the first folded sample of its square.
struct Square {
    side: u32,
    corner: vec2u,
}

fn square_of(step: u32) -> Square {
    let squares = (plan.folded + SQUARE - 1) / SQUARE;
    let strip = step / squares.y;
    return Square(strip / squares.x, vec2(strip % squares.x, step % squares.y) * SQUARE);
}

// The same as `square_of` the next step, with no division.
fn square_after(square: Square) -> Square {
    var next = Square(square.side, square.corner + vec2(0, SQUARE));
    if next.corner.y >= plan.folded.y {
        next.corner = vec2(next.corner.x + SQUARE, 0);
    }
    if next.corner.x >= plan.folded.x {
        next = Square(next.side + 1, vec2u());
    }
    return next;
}

// Adds the block's samples to `sums`, and returns this thread's count.
fn sum_block(group: u32, id: vec3u, thread: u32) -> u32 {
    let first_step = id.y * depth;
    var square = square_of(first_step);
    var count = 0u;
    for (var left = min(depth, plan.steps - first_step); left > 0; left--) {
        let at = square.corner + vec2(thread % SQUARE, thread / SQUARE);
        if all(at < plan.folded) {
            let place = gather(id.z, plan.sides[square.side], at);
            accumulate(group, place);
            count += place.eight.count;
        }
        square = square_after(square);
    }
    return count;
}

// Writes the round of stashed sums that starts at `first_slot`.
fn flush(id: vec3u, lane: Lane, first_slot: u32) {
    workgroupBarrier();
    let slot = first_slot + lane.thread / 3;
    if lane.thread < STASH_ROWS && slot < SLOTS {
        // A slot that this group leaves unused has a negative index.
        let coefficient = tables[plan.group_table + (first_group + id.x) * SLOTS + slot].x;
        if coefficient >= 0.0 {
            write_sum(id, u32(coefficient), lane.thread, stashed_total(lane));
        }
    }
    workgroupBarrier();
}

// x is the group of coefficients, y the block and z the probe.
fn project(id: vec3u, lane: Lane) {
    // Each group has a loop of its own, in which `accumulate` is left with one case.
    var count = 0u;
    @unroll(group, GROUPS) {
        if GROUPS == 1 || group == first_group + id.x {
            count = sum_block(group, id, lane.thread);
        }
    }
    share_count(count, lane.thread);
    @unroll(slot, SLOTS) {
        share(slot % ROUND, sums[slot], lane);
        if slot % ROUND == ROUND - 1 || slot == SLOTS - 1 {
            flush(id, lane, slot / ROUND * ROUND);
        }
    }
}
