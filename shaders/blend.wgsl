// Moves each entry towards a fresh one, with a thread for each.
//
// Needs: probes.wgsl. Provides: main.

@group(0) @binding(2) var<storage> fresh: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = number_of(group) * THREADS + thread;
    if entry >= settings.probes * entries() {
        return;
    }
    let amount = settings.numbers[0].x;
    var value = fresh[settings.fresh_start + entry];
    // At 1 the buffer may hold anything.
    if amount < 1.0 {
        value = vec4(mix(sh_coefficients[settings.start + entry].rgb, value.rgb, amount), value.w);
    }
    sh_coefficients[settings.start + entry] = value;
}
