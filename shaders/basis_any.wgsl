// The basis at any degree: a workgroup takes one m and RUN consecutive l.
// Slot 2k holds (l, m) and slot 2k+1 holds (l, -m), for the run's kth l.

var<private> m: u32;
// The table entries of the recurrence's steps to l = m, and to the run's first l.
var<private> first_step: u32;
var<private> run_step: u32;

fn select_group(group: u32) {
    let entry = vec3u(tables[plan.group_table + group].xyz);
    m = entry.x;
    first_step = entry.y;
    run_step = entry.z;
}

fn coefficient_in(slot: u32) -> u32 {
    let l = m + run_step - first_step + slot / 2;
    if l > plan.degree || (m == 0 && slot % 2 == 1) {
        return NONE;
    }
    return select(l * (l + 1) + m, l * (l + 1) - m, slot % 2 == 1);
}

fn accumulate(folded: Folded) {
    var power = vec2(1.0, 0.0);
    var square = folded.direction.xy;
    for (var bits = m; bits != 0; bits >>= 1) {
        power = select(power, complex_product(power, square), (bits & 1) == 1);
        square = complex_product(square, square);
    }
    // Q alone reaches 1e26 where (x+iy)^m is tiny. Moving the power's magnitude into Q keeps both
    // factors near 1, so that their products with a texel neither overflow nor vanish.
    let magnitude = max(max(abs(power.x), abs(power.y)), 1e-36);
    let phase = power / magnitude * folded.solid_angle;

    // The cosine is odd in x for odd m; the sine is odd in y, and in x for even m.
    // Along the run, the parity in z alternates.
    let odd = (m & 1) == 1;
    let cosine = array(
        select(folded.sums[0], folded.sums[1], odd) * phase.x,
        select(folded.sums[4], folded.sums[5], odd) * phase.x,
    );
    let sine = array(
        select(folded.sums[3], folded.sums[2], odd) * phase.y,
        select(folded.sums[7], folded.sums[6], odd) * phase.y,
    );

    var q = vec2(magnitude, 0.0);
    for (var skipped = first_step; skipped < run_step; skipped += RUN) {
        @unroll(k, RUN) {
            q = advance(q, tables[skipped + k].xyz, folded.u);
        }
    }
    @unroll(k, RUN) {
        q = advance(q, tables[run_step + k].xyz, folded.u);
        sums[2 * k] += cosine[k % 2] * q.x;
        sums[2 * k + 1] += sine[k % 2] * q.x;
    }
}
