// What every kernel is told. `src/gpu/plan.rs` fills it in, and a test compares the two layouts.

// A folded column i and row j are mirrored at origin + step * (i, j) on `face`.
struct Mirror {
    origin: vec2i,
    step: vec2i,
    @size(16) face: u32,
}

struct Plan {
    // Each side of the octant turns (s, t, 1) into a direction.
    axes: array<mat3x3f, 3>,
    mirrors: array<Mirror, 3 * OCTANTS>,
    // Samples on a face, folded samples on a side, and workgroups on a side.
    samples: vec2u,
    folded: vec2u,
    blocks: vec2u,
    block_rows: u32,
    // Partial sums for each coefficient, and the threads that add them up.
    partials: u32,
    lanes: u32,
    faces: u32,
    degree: u32,
    groups: u32,
    slices: u32,
    // A cube texel's area in the plane of its face.
    area: f32,
    // Where each table starts in `tables`. No densities start at 0.
    column_nodes: u32,
    row_nodes: u32,
    densities: u32,
    column_tiles: u32,
    row_tiles: u32,
    column_weights: u32,
    row_weights: u32,
    group_table: u32,
}

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage> tables: array<vec4f>;
// A small number that differs between dispatches: the slice of the work, or the output's offset.
@group(0) @binding(2) var<uniform> number: u32;
// Here and in `output`, a colour's fourth component counts non-finite texels.
@group(0) @binding(3) var<storage, read_write> grid: array<vec4f>;
// [probe][coefficient][workgroup][4]
@group(0) @binding(4) var<storage, read_write> partials: array<f32>;
// [probe][coefficient]
@group(0) @binding(5) var<storage, read_write> output: array<vec4f>;

fn coefficient_count() -> u32 {
    return (plan.degree + 1) * (plan.degree + 1);
}

fn grid_index(layer: u32, at: vec2u) -> u32 {
    return (layer * plan.samples.y + at.y) * plan.samples.x + at.x;
}

fn partial_index(probe: u32, coefficient: u32, block: u32) -> u32 {
    return 4 * ((probe * coefficient_count() + coefficient) * plan.partials + block);
}

// The rectangle of one grid layer that a loader has texels for.
struct Window {
    layer: u32,
    start: vec2u,
    end: vec2u,
    first_tile: vec2u,
}
