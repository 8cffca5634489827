// The projection: each workgroup sums value x basis x solid angle over one block of the octant.
//
// A thread keeps its sums in registers over many samples, and only then does the workgroup reduce
// them. The basis comes from `basis_any.wgsl` or `basis_low.wgsl`, and the first step of the
// reduction from `share_memory.wgsl` or `share_subgroup.wgsl`.

const THREADS = 64u;
const NONE = 0xffffffffu;
// Sums go through shared memory this many at a time, which stays within 16 KiB.
const ROUND = min(17u, SLOTS + 1);
// One more than a row needs, so that neighbouring rows fall in different memory banks.
const PITCH = MOST_COLUMNS + 1;

// The last slot counts non-finite texels.
var<private> sums: array<vec3f, SLOTS + 1>;
var<workgroup> stash: array<f32, 3 * ROUND * PITCH>;

// One step of the recurrence on (Q, D), with the constants (g, a, r) of `Step` in `src/basis.rs`.
fn advance(state: vec2f, constants: vec3f, u: f32) -> vec2f {
    let d = constants.x * state.y - constants.y * u * state.x;
    return vec2(constants.z * state.x + d, d);
}

fn complex_product(a: vec2f, b: vec2f) -> vec2f {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn put(row: u32, column: u32, sum: vec3f) {
    @unroll(channel, 3) {
        stash[(3 * row + channel) * PITCH + column] = sum[channel];
    }
}

// Each thread adds up one channel of one stashed sum, from slot `first` on.
fn flush(first: u32, columns: u32, thread: u32, group: vec3u) {
    workgroupBarrier();
    let slot = first + thread / 3;
    if thread < 3 * ROUND && slot <= SLOTS {
        var total = 0.0;
        for (var column = 0u; column < columns; column += 8) {
            var part = 0.0;
            @unroll(k, 8) {
                part += select(0.0, stash[thread * PITCH + column + k], column + k < columns);
            }
            total += part;
        }
        if slot < SLOTS {
            let coefficient = coefficient_in(slot);
            if coefficient != NONE {
                partials[partial_index(group.z, coefficient, group.x) + thread % 3] = total;
            }
        } else if thread % 3 == 0 && coefficient_in(0) == 0 {
            partials[partial_index(group.z, 0, group.x) + 3] = total;
        }
    }
    workgroupBarrier();
}

// x is the block, y the group of coefficients within this slice, and z the probe.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, lane: Lane) {
    let coefficient_group = group.y * plan.slices + number;
    if coefficient_group >= plan.groups {
        return;
    }
    select_group(coefficient_group);

    let side = group.x / (plan.blocks.x * plan.blocks.y);
    let size = vec2(BLOCK_COLUMNS, plan.block_rows);
    let start = vec2(group.x % plan.blocks.x, group.x / plan.blocks.x % plan.blocks.y) * size;
    let end = min(start + size, plan.folded);
    for (var y = start.y + lane.thread / 8; y < end.y; y += 8) {
        for (var x = start.x + lane.thread % 8; x < end.x; x += 8) {
            let folded = fold(group.z, side, vec2(x, y));
            accumulate(folded);
            sums[SLOTS].x += folded.flaws;
        }
    }

    @unroll(slot, SLOTS) {
        share(slot % ROUND, sums[slot], lane);
        if slot % ROUND == ROUND - 1 {
            flush(slot / ROUND * ROUND, shared_columns(lane), lane.thread, group);
        }
    }
    share(SLOTS % ROUND, sums[SLOTS], lane);
    flush(SLOTS / ROUND * ROUND, shared_columns(lane), lane.thread, group);
}
