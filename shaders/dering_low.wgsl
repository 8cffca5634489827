// Deringing up to degree 3, where the irradiance is a quadratic, with a thread for each probe.
// `least_of_quadratic` in `src/sh/minimum.rs` explains the bisection. Each vec3f here holds one
// number for each channel.
//
// Needs: probes.wgsl and dering.wgsl. Provides: main.

fn irradiance_minima(first: u32) -> vec3f {
    let linear = array(-coefficient(first, 3), -coefficient(first, 1), coefficient(first, 2));
    let square = array(
        coefficient(first, 4), coefficient(first, 5), coefficient(first, 6), coefficient(first, 7), coefficient(first, 8));
    // In units of this, every term is below 1 and the answer lies within 3 of 0.
    let unit = max(vec3(1e-30), max(max(abs(linear[0]), abs(linear[1])), max(abs(linear[2]),
        abs(square[0]) + abs(square[1]) + abs(square[2]) + abs(square[3]) + abs(square[4]))));

    // The irradiance is constant - 2 r·n + n·An.
    let rx = -0.51166335 * linear[0] / unit;
    let ry = -0.51166335 * linear[1] / unit;
    let rz = -0.51166335 * linear[2] / unit;
    let xy = 0.42904277 * square[0] / unit;
    let yz = -0.42904277 * square[1] / unit;
    let zz = 0.74312387 * square[2] / unit;
    let xz = -0.42904277 * square[3] / unit;
    let xx = 0.42904277 * square[4] / unit;

    var below = vec3(-3.0);
    var above = vec3(3.0);
    var bound = below;
    for (var step = 0; step < 24; step++) {
        let middle = (below + above) / 2.0;
        // Elimination. A pivot that is not positive fails, so it need only be kept from dividing by zero.
        let pivot_x = max(xx - middle, vec3(1e-9));
        let from_y = xy / pivot_x;
        let from_z = xz / pivot_x;
        let pivot_y = max(-xx - middle - from_y * xy, vec3(1e-9));
        let across = yz - from_z * xy;
        let ratio = across / pivot_y;
        let pivot_z = max(zz - middle - from_z * xz - ratio * across, vec3(1e-9));
        let rest_y = ry - from_y * rx;
        let z = clamp((rz - from_z * rx - ratio * rest_y) / pivot_z, vec3(-2.0), vec3(2.0));
        let y = clamp(rest_y / pivot_y - ratio * z, vec3(-2.0), vec3(2.0));
        let x = rx / pivot_x - from_y * y - from_z * z;
        let is_definite = min(pivot_x, min(pivot_y, pivot_z)) > vec3(1e-9);
        let holds = is_definite & (x * x + y * y + z * z <= vec3(1.0));
        bound = select(bound, middle - (rx * x + ry * y + rz * z), holds);
        below = select(below, middle, holds);
        above = select(middle, above, holds);
    }
    return 0.88622693 * coefficient(first, 0) + (bound - zz / 3.0) * unit;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let probe = number_of(group) * THREADS + thread;
    if probe < settings.probes {
        let first = settings.start + probe * entries();
        dering(first, irradiance_minima(first));
    }
}
