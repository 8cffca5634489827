// Deringing from degree 4 to 8, with a workgroup for each probe. Each thread searches its own part
// of the sphere, and then follows each channel's lowest point there to the bottom of its dip.
//
// Needs: probes.wgsl, dering.wgsl and evaluate.wgsl. Provides: main.

const STARTS = 9u;
const STEPS = 20u;

var<workgroup> lowest: array<vec3f, THREADS>;

fn irradiance(first: u32, normal: vec3f) -> vec3f {
    return sh_sum(first, settings.degree, normal, true);
}

// The threads' parts are 16 around and 4 down, and each has 3x3 starts.
fn start_of(thread: u32, start: u32) -> vec3f {
    let column = f32(thread % 16 * 3 + start % 3);
    let row = f32(thread / 16 * 3 + start / 3);
    let azimuth = column * (6.2831853 / 48.0);
    // Every other column lies half a row lower.
    let polar = (row + 0.25 + fract(column / 2.0)) * (3.14159265 / 12.0);
    return vec3(sin(polar) * vec2(cos(azimuth), sin(azimuth)), cos(polar));
}

// A compass search, whose compass turns by the golden angle so that it can follow a valley.
fn descend(first: u32, start: vec3f, channel: vec3f) -> f32 {
    var best = start;
    var least = dot(irradiance(first, best), channel);
    var stride = vec2(0.1, 0.0);
    for (var step = 0u; step < STEPS; step++) {
        let centre = best;
        let east = normalize(cross(centre, select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), abs(centre.z) > 0.9)));
        let before = least;
        for (var side = 0; side < 4; side++) {
            let tried = normalize(centre + stride.x * east + stride.y * cross(centre, east));
            let value = dot(irradiance(first, tried), channel);
            best = select(best, tried, value < least);
            least = min(least, value);
            stride = vec2(-stride.y, stride.x);
        }
        stride = select(0.55, 1.0, least < before) * (-0.7373689 * stride + 0.6754903 * vec2(-stride.y, stride.x));
    }
    return least;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let probe = number_of(group);
    if probe >= settings.probes {
        return;
    }
    let first = settings.start + probe * entries();
    var least = vec3(3e38);
    var starts = vec3u();
    for (var start = 0u; start < STARTS; start++) {
        let value = irradiance(first, start_of(thread, start));
        starts = select(starts, vec3(start), value < least);
        least = min(least, value);
    }
    for (var channel = 0u; channel < 3; channel++) {
        let mask = vec3(0u, 1u, 2u) == vec3(channel);
        let bottom = descend(first, start_of(thread, dot(starts, vec3u(mask))), vec3f(mask));
        least = select(least, vec3(bottom), mask);
    }
    lowest[thread] = least;
    workgroupBarrier();
    storageBarrier();
    if thread == 0 {
        for (var other = 1u; other < THREADS; other++) {
            least = min(least, lowest[other]);
        }
        dering(first, least);
    }
}
