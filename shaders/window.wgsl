// Each entry times its band's factor, with a thread for each.
//
// Needs: probes.wgsl. Provides: main.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = number_of(group) * THREADS + thread;
    if entry >= settings.probes * entries() {
        return;
    }
    // The half keeps an inexact root on the right side of a whole number.
    let band = u32(sqrt(f32(entry % entries()) + 0.5));
    let value = sh_coefficients[settings.start + entry];
    sh_coefficients[settings.start + entry] = vec4(value.rgb * settings.numbers[band / 4][band % 4], value.w);
}
