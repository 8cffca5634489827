// Writes probes to a volume, with a thread for each. `volumes.wgsl` reads them.
//
// Needs: probes.wgsl and evaluate.wgsl. Provides: main.

@group(0) @binding(2) var volume: texture_storage_3d<rgba16float, write>;

// The texture is a stack of whole grids along z, and for ambient cubes along y too.
fn put(place: vec3u, along_y: u32, along_z: u32, value: vec4f) {
    textureStore(volume, place + settings.grid * vec3(0, along_y, along_z), clamp(value, vec4(-65504.0), vec4(65504.0)));
}

// Four coefficients, with a grid for each channel.
fn put_four(place: vec3u, along_z: u32, first: u32, i: u32) {
    let channels = transpose(mat4x3(
        coefficient(first, i), coefficient(first, i + 1), coefficient(first, i + 2), coefficient(first, i + 3)));
    put(place, 0, along_z, channels[0]);
    put(place, 0, along_z + 1, channels[1]);
    put(place, 0, along_z + 2, channels[2]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let probe = number_of(group) * THREADS + thread;
    if probe >= settings.probes {
        return;
    }
    let grid = settings.grid;
    let place = vec3(probe, probe / grid.x, probe / (grid.x * grid.y)) % grid;
    let first = settings.start + probe * entries();
    if settings.form == AMBIENT_CUBE {
        for (var side = 0u; side < 6; side++) {
            let normal = vec3f(vec3(0u, 1u, 2u) == vec3(side / 2)) * select(1.0, -1.0, side % 2 == 1);
            let diffuse = sh_sum(first, settings.degree, normal, true) / 3.14159265;
            put(place, side % 2, side / 2, vec4(max(diffuse, vec3f()), 1.0));
        }
        return;
    }
    put_four(place, 0, first, 0);
    if settings.form == L2 {
        put_four(place, 3, first, 4);
        put(place, 0, 6, vec4(coefficient(first, 8), 0.0));
    }
}
