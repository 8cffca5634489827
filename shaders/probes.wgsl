// What the kernels that work on projected probes share. `src/project/gpu/finish.rs` fills it in.
//
// Provides: settings, sh_coefficients, number_of, entries and coefficient.

struct Settings {
    // Where the probes start in their binding, and the fresh ones of a blend in theirs.
    start: u32,
    fresh_start: u32,
    degree: u32,
    probes: u32,
    // A volume's probes along each axis, and its form.
    grid: vec3u,
    form: u32,
    // A window's factor for each band, or a blend's amount, or what deringing needs.
    numbers: array<vec4f, BAND_VECTORS>,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> sh_coefficients: array<vec4f>;

// That of a workgroup. They come in rows, since one axis may not hold them all.
fn number_of(group: vec3u) -> u32 {
    return group.y * ROW + group.x;
}

// Those of one probe.
fn entries() -> u32 {
    return (settings.degree + 1) * (settings.degree + 1);
}

// Zero above the degree.
fn coefficient(first: u32, i: u32) -> vec3f {
    return select(vec3f(), sh_coefficients[first + min(i, entries() - 1)].rgb, i < entries());
}
