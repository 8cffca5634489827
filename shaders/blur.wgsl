// Texels of a blurred level: the sum of its bands, and the direct sums over its shells.
// `src/bake/lobe.rs` has the mathematics, and `src/bake/gpu.rs` writes the list.
//
// A workgroup does one job, with a thread for each of its texels. Every term that a thread reads
// carries a count, whose sum shows the host that none was left out.
//
// Provides: main.

// Entry 0 has the stamp, where the series starts, its degree, and where the jobs start. A job has
// where its directions and its runs start, the number of runs, and 1 if it sums the series.
@group(0) @binding(0) var<storage> list: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

struct Total {
    colour: vec3f,
    count: u32,
}

fn numbers(index: u32) -> vec4f {
    return bitcast<vec4f>(list[index]);
}

// For each m and l there are the recurrence's (g, a, r), and the cosine's and the sine's colours.
fn series(direction: vec3f, start: u32, degree: u32) -> Total {
    let sine = length(direction.xy);
    let turn = select(vec2(1.0, 0.0), direction.xy / max(sine, 1e-30), sine > 1e-30);
    // The recurrence holds for z ≥ 0, and a mirror in z negates odd l + m.
    let u = dot(direction.xy, direction.xy) / (1.0 + abs(direction.z));
    let mirror = select(1.0, -1.0, direction.z < 0.0);
    var total = Total();
    var phase = vec2(1.0, 0.0);
    var power = 1.0;
    var index = start;
    for (var m = 0u; m <= degree; m++) {
        var q = power;
        var d = 0.0;
        var sign = 1.0;
        var cosines = vec3f();
        var sines = vec3f();
        for (var l = m; l <= degree; l++) {
            let step = numbers(index);
            d = step.x * d - step.y * u * q;
            q = step.z * q + d;
            cosines += numbers(index + 1).xyz * (sign * q);
            sines += numbers(index + 2).xyz * (sign * q);
            total.count += list[index].w;
            sign *= mirror;
            index += 3;
        }
        total.colour += cosines * phase.x + sines * phase.y;
        phase = vec2(phase.x * turn.x - phase.y * turn.y, phase.x * turn.y + phase.y * turn.x);
        power = select(0.0, power * sine, power * sine > 1e-35);
    }
    return total;
}

// A remainder is -1 / x at its rim, a and b.
fn numerator(remainder: vec4f, x: f32) -> f32 {
    let u = max(1.0 + x * remainder.x, 0.0);
    let square = u * u;
    return square * square * u * (remainder.y + remainder.z * u);
}

// A run is its first point, its length and its shell. A point is a direction, and then its light.
// A shell is the lobe's denominator, and the outer and the inner remainder.
fn near(direction: vec3f, run: vec4u) -> Total {
    let lobe = numbers(run.z);
    let outer = numbers(run.z + 1);
    let inner = numbers(run.z + 2);
    var total = Total();
    for (var index = run.x; index < run.x + 2 * run.y; index += 2) {
        let chord = direction - numbers(index).xyz;
        let x = dot(chord, chord);
        let root = lobe.x + lobe.y * x;
        let value = (numerator(outer, x) - numerator(inner, x)) / (root * root);
        total.colour += value * numbers(index + 1).xyz;
        total.count += list[index + 1].w;
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let header = list[0];
    let job = list[header.w + id.x];
    let direction = numbers(job.x + thread).xyz;
    var total = Total();
    if job.w == 1 {
        total = series(direction, header.y, header.z);
    }
    for (var run = job.y; run < job.y + job.z; run++) {
        let part = near(direction, list[run]);
        total = Total(total.colour + part.colour, total.count + part.count);
    }
    output[id.x * THREADS + thread] = vec4(bitcast<vec3u>(total.colour), total.count + header.x);
}
