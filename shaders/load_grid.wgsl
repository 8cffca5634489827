// Samples from the grid that `condense.wgsl` made.

fn load(layer: u32, at: vec2u) -> vec4f {
    return grid[grid_index(layer, at)];
}
