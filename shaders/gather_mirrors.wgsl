// A place in the first octant of a cube or a panorama, and the samples at its mirror images.
//
// Needs: plan, fold, and a loader. Provides: gather.

// WGSL lets `inverseSqrt` be 2 ulp off, and band l multiplies that by l. One Newton step mends it.
fn inverse_root(x: f32) -> f32 {
    let r = inverseSqrt(x);
    return fma(0.5 * r, fma(-x * r, r, 1.0), r);
}

fn load_mirrors(probe: u32, side: Side, at: vec2u) -> Eight {
    let lines = vec3u(side.origin + side.step * vec3i(at.xxy));
    let reflected = plan.samples.xxy - 1 - lines;
    let layer = probe * plan.faces + side.face;
    var eight = Eight();
    @unroll(octant, OCTANTS) {
        let differs = (vec3(side.mirrors) & (vec3(1u, 2u, 4u) << vec3(3 * octant))) != vec3u();
        let same = vec3(lines[octant / 4], lines.z, layer);
        let other = vec3(reflected[octant / 4], reflected.z, layer + 1);
        let place = select(same, other, differs & vec3(octant > 0));
        let sample = load(place.z, place.xy);
        eight.colours[octant] = sample.colour;
        eight.count += sample.count;
    }
    return eight;
}

fn gather(probe: u32, side: Side, at: vec2u) -> Mirrored {
    // A node is its position (two numbers) and its weight, and then 1 if it is its own mirror
    // image.
    let column = tables[plan.column_nodes + at.x];
    let row = tables[plan.row_nodes + at.y];
    var direction = vec3(row.y * column.x, row.x, row.y * column.y);
    var solid_angle = column.z * row.z;
    if plan.faces > 1 {
        let r = inverse_root(1.0 + column.x * column.x + row.x * row.x);
        direction = side.axes * (vec3(column.x, row.x, 1.0) * r);
        if plan.densities == 0 {
            solid_angle *= r * r * r * (1.0 + r * r * (3.0 - 5.0 * r * r) * (plan.area / 8.0));
        } else {
            solid_angle *= tables[plan.densities + at.y * plan.folded.x + at.x].x;
        }
    }

    // The loads come last, which keeps the fewest numbers in registers at once.
    var eight = load_mirrors(probe, side, at);
    screen(&eight);
    // Each such node had every sample read twice.
    eight.count >>= u32(column.w + row.w);
    return Mirrored(direction, solid_angle, eight);
}
