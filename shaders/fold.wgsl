// Eight mirrored samples as eight signed sums; `src/grid/fold.rs` has the mathematics.

struct Folded {
    // In the first octant.
    direction: vec3f,
    // 1 - z, without cancellation.
    u: f32,
    solid_angle: f32,
    flaws: f32,
    // By parity: bit 0 is odd in x, bit 1 in y, bit 2 in z.
    sums: array<vec3f, OCTANTS>,
}

// WGSL lets these be over 2 ulp off, and band l multiplies that by l. One Newton step mends each.
fn inverse_root(x: f32) -> f32 {
    let r = inverseSqrt(x);
    return fma(0.5 * r, fma(-x * r, r, 1.0), r);
}

fn quotient(a: f32, b: f32) -> f32 {
    let reciprocal = 1.0 / b;
    let q = a * reciprocal;
    return fma(fma(-q, b, a), reciprocal, q);
}

fn fold(probe: u32, side: u32, at: vec2u) -> Folded {
    var folded: Folded;
    @unroll(octant, OCTANTS) {
        let mirror = plan.mirrors[side * OCTANTS + octant];
        let value = load(probe * plan.faces + mirror.face, vec2u(mirror.origin + mirror.step * vec2i(at)));
        folded.sums[octant] = value.rgb;
        folded.flaws += value.a;
    }
    @unroll(axis, 3) {
        @unroll(pair, 4) {
            const bit = 1u << axis;
            const even = pair / bit * 2 * bit + pair % bit;
            let difference = folded.sums[even] - folded.sums[even + bit];
            folded.sums[even] += folded.sums[even + bit];
            folded.sums[even + bit] = difference;
        }
    }

    // A node is its position (two numbers), its weight and its share.
    let column = tables[plan.column_nodes + at.x];
    let row = tables[plan.row_nodes + at.y];
    folded.flaws *= column.w * row.w;
    folded.solid_angle = column.z * row.z;
    if plan.faces == 1 {
        folded.direction = vec3(row.y * column.x, row.x, row.y * column.y);
    } else {
        let r = inverse_root(1.0 + column.x * column.x + row.x * row.x);
        folded.direction = plan.axes[side] * (vec3(column.x, row.x, 1.0) * r);
        if plan.densities == 0 {
            folded.solid_angle *= r * r * r * (1.0 + r * r * (3.0 - 5.0 * r * r) * plan.area / 8.0);
        } else {
            folded.solid_angle *= tables[plan.densities + at.y * plan.folded.x + at.x].x;
        }
    }
    folded.u = quotient(dot(folded.direction.xy, folded.direction.xy), 1.0 + folded.direction.z);
    return folded;
}
