// The last reduction: `plan.lanes` threads add up each coefficient's partial sums, in a fixed tree.

var<workgroup> totals: array<vec4f, REDUCE_THREADS>;

@compute @workgroup_size(REDUCE_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let probe = id.z;
    let coefficient = id.x / plan.lanes;
    let lane = thread % plan.lanes;
    let wanted = coefficient < coefficient_count();

    var total = vec4f();
    for (var block = lane; wanted && block < plan.partials; block += plan.lanes) {
        let i = partial_index(probe, coefficient, block);
        total += vec4(partials[i], partials[i + 1], partials[i + 2], partials[i + 3]);
    }
    for (var half = plan.lanes / 2; half > 0; half /= 2) {
        totals[thread] = total;
        workgroupBarrier();
        if lane < half {
            total += totals[thread + half];
        }
        workgroupBarrier();
    }
    if wanted && lane == 0 {
        // Only the first coefficient's partial sums hold a count.
        output[number + probe * coefficient_count() + coefficient] = vec4(total.rgb, select(0.0, total.a, coefficient == 0));
    }
}
