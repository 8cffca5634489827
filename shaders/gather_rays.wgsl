// One of a list of rays, which the host has written to the grid: `src/project/gpu/rays.rs`. A ray
// is its unit direction, and then a `Sample` of its radiance times solid angle.
//
// Needs: plan and fold. Provides: gather.

fn gather(probe: u32, side: Side, at: vec2u) -> Mirrored {
    let direction = grid_sample(2 * at.x).colour;
    let light = grid_sample(2 * at.x + 1);
    let own_octant = dot(vec3u(direction < vec3f()), vec3(1u, 2u, 4u));
    var eight = Eight();
    @unroll(octant, OCTANTS) {
        eight.colours[octant] = select(vec3f(), light.colour, own_octant == octant);
    }
    eight.count = light.count;
    return Mirrored(abs(direction), 1.0, eight);
}
