// The basis up to degree 8: one thread holds every sum, and slot i is coefficient i.

fn select_group(group: u32) {}

fn coefficient_in(slot: u32) -> u32 {
    return slot;
}

// sums[index(l, ±m)] += signed sum of that parity x Q(l,m) x (x+iy)^m x solid angle.
//
// `src/gpu/source.rs` writes the terms from the recurrence. For m = 1 they start:
//
//     q = vec2f(-0.4886, 0.0);
//     sums[3] += folded.sums[1] * (q.x * power.x);
//     sums[1] += folded.sums[2] * (q.x * power.y);
//     q = advance(q, vec3f(0.0, 2.236, 2.236), folded.u);
//     sums[7] += folded.sums[5] * (q.x * power.x);
//     sums[5] += folded.sums[6] * (q.x * power.y);
//
// and each m ends by multiplying `power` by x+iy.
fn accumulate(folded: Folded) {
    var power = vec2(folded.solid_angle, 0.0);
    var q: vec2f;
    @terms
}
