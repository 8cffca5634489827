// The projection at any degree: Σ value x basis x solid angle, for one m and one block of the
// octant.
//
// Too many sums for the registers would be needed, so here it is the samples that stay in them. In
// a step each thread takes HELD folded samples up through every l, and the workgroup reduces after
// each RUN of l.
//
// Needs: gather, fold, stash, and a `share_*` file. Provides: project.

// For each run: the block's sums so far, by row of the stash.
var<workgroup> totals: array<array<f32, STASH_ROWS>, MOST_RUNS>;

// A folded sample on its way through the recurrence.
struct Held {
    // Times the solid angle, and the cosine or sine of mφ.
    weighted: Folded,
    // 1 - z
    u: f32,
    state: vec2f,
    count: u32,
}

// WGSL lets a division be 2.5 ulp off, and band l multiplies that by l. One Newton step mends it.
fn quotient(a: f32, b: f32) -> f32 {
    let reciprocal = 1.0 / b;
    let q = a * reciprocal;
    return fma(fma(-q, b, a), reciprocal, q);
}

fn complex_power(base: vec2f, exponent: u32) -> vec2f {
    var power = vec2(1.0, 0.0);
    var square = base;
    for (var bits = exponent; bits != 0; bits >>= 1) {
        power = select(power, complex_product(power, square), (bits & 1) == 1);
        square = complex_product(square, square);
    }
    return power;
}

// The octant's samples are numbered by side, row and column. One beyond the last weighs nothing.
fn hold(probe: u32, number: u32, m: u32) -> Held {
    let row = number / plan.folded.x;
    let side = row / plan.folded.y;
    if side >= plan.side_count {
        return Held();
    }
    let on_side = vec2(number - row * plan.folded.x, row - side * plan.folded.y);
    let place = gather(probe, plan.sides[side], on_side);

    // Q alone reaches 1e26 where (x+iy)^m is tiny. Moving the power's magnitude into Q keeps both
    // factors near 1, so that their products with a texel neither overflow nor vanish.
    let power = complex_power(place.direction.xy, m);
    let magnitude = max(max(abs(power.x), abs(power.y)), 1e-36);
    let phase = power / magnitude * place.solid_angle;

    var weighted = fold(place.eight.colours, select(1.0, -1.0, m % 2 == 1));
    @unroll(parity, 2) {
        weighted.cosine[parity] *= phase.x;
        weighted.sine[parity] *= phase.y;
    }
    let u = quotient(dot(place.direction.xy, place.direction.xy), 1.0 + place.direction.z);
    return Held(weighted, u, vec2(magnitude, 0.0), place.eight.count);
}

// Takes the samples through the run whose constants start at `first`. Slot 2k gets (l, m) and slot
// 2k + 1 gets (l, -m), for the run's kth l.
fn share_run(held: ptr<function, array<Held, HELD>>, first: u32, lane: Lane) {
    @unroll(k, RUN) {
        let constants = tables[first + k].xyz;
        var cosine = vec3f();
        var sine = vec3f();
        @unroll(i, HELD) {
            let state = advance((*held)[i].state, constants, (*held)[i].u);
            (*held)[i].state = state;
            cosine += (*held)[i].weighted.cosine[k % 2] * state.x;
            sine += (*held)[i].weighted.sine[k % 2] * state.x;
        }
        share(2 * k, cosine, lane);
        share(2 * k + 1, sine, lane);
    }
}

// Writes the sum that this thread has kept for each run.
fn write_totals(id: vec3u, thread: u32, m: u32, runs: u32) {
    let is_sine = thread / 3 % 2 == 1;
    for (var run = 0u; run < runs; run++) {
        let l = m + run * RUN + thread / 6;
        if l <= plan.degree && !(is_sine && m == 0) {
            let coefficient = select(l * (l + 1) + m, l * (l + 1) - m, is_sine);
            write_sum(id, coefficient, thread, totals[run][thread]);
        }
    }
}

// x is the order, y the block and z the probe.
fn project(id: vec3u, lane: Lane) {
    let m = first_group + id.x;
    let runs = (plan.degree - m) / RUN + 1;
    let constants = u32(tables[plan.group_table + m].x);
    let first_step = id.y * depth;
    var count = 0u;
    for (var step = first_step; step < min(first_step + depth, plan.steps); step++) {
        var held: array<Held, HELD>;
        @unroll(i, HELD) {
            held[i] = hold(id.z, (step * HELD + i) * THREADS + lane.thread, m);
            count += held[i].count;
        }
        for (var run = 0u; run < runs; run++) {
            share_run(&held, constants + run * RUN, lane);
            workgroupBarrier();
            if lane.thread < STASH_ROWS {
                let earlier = select(totals[run][lane.thread], 0.0, step == first_step);
                totals[run][lane.thread] = earlier + stashed_total(lane);
            }
            workgroupBarrier();
        }
    }

    share_count(count, lane.thread);
    workgroupBarrier();
    if lane.thread < STASH_ROWS {
        write_totals(id, lane.thread, m, runs);
    }
}
