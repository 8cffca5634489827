// One evaluation of the basis for eight mirrored samples; `src/sphere/fold.rs` has the mathematics.
//
// Needs: plan. Provides: Mirrored, fold, and the steps of the basis.

// A place in the first octant, and the samples at its eight mirror images.
struct Mirrored {
    direction: vec3f,
    solid_angle: f32,
    eight: Eight,
}

// The signed sums for the cosine and the sine of one order. Each is for even l + m, then for odd.
struct Folded {
    cosine: array<vec3f, 2>,
    sine: array<vec3f, 2>,
}

// A half turn about z multiplies order m by `half_turn`, which is (-1)^m. A mirror in y negates the
// sine, and one in z negates odd l + m. Octant o has x < 0 in bit 0, y < 0 in bit 1 and z < 0 in
// bit 2.
fn fold(colours: array<vec3f, 8>, half_turn: f32) -> Folded {
    let upper = colours[0] + half_turn * colours[3];
    let upper_mirrored = colours[2] + half_turn * colours[1];
    let lower = colours[4] + half_turn * colours[7];
    let lower_mirrored = colours[6] + half_turn * colours[5];
    let even = upper + lower;
    let even_mirrored = upper_mirrored + lower_mirrored;
    let odd = upper - lower;
    let odd_mirrored = upper_mirrored - lower_mirrored;
    return Folded(
        array(even + even_mirrored, odd + odd_mirrored),
        array(even - even_mirrored, odd - odd_mirrored),
    );
}

// One step of the recurrence on (Q, D), with the constants (g, a, r) of `Step` in
// `src/sphere/basis.rs`.
fn advance(state: vec2f, constants: vec3f, u: f32) -> vec2f {
    let d = constants.x * state.y - constants.y * u * state.x;
    return vec2(constants.z * state.x + d, d);
}

fn complex_product(a: vec2f, b: vec2f) -> vec2f {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
