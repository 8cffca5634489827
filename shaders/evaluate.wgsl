// Evaluates the probes that a `TextureProjector` wrote. Declare their buffer beside this code:
//
//     @group(0) @binding(0) var<storage> sh_coefficients: array<vec4f>;
//
// Needs: that buffer. Provides: sh_radiance, sh_irradiance and sh_non_finite.
//
// `probe` counts from the start of that binding, `degree` is the one that was projected, and the
// direction has length 1. Bands 0 to 2 are straight-line code; higher ones take a loop.

// The light that arrives from `direction`.
fn sh_radiance(probe: u32, degree: u32, direction: vec3f) -> vec3f {
    return sh_sum(probe * (degree + 1) * (degree + 1), degree, direction, false);
}

// The light that falls on a surface facing `normal`. A Lambert surface shows albedo / π times this.
fn sh_irradiance(probe: u32, degree: u32, normal: vec3f) -> vec3f {
    return sh_sum(probe * (degree + 1) * (degree + 1), degree, normal, true);
}

// How many of the probe's texels were NaN or infinite, and were taken as black.
fn sh_non_finite(probe: u32, degree: u32) -> f32 {
    return sh_coefficients[probe * (degree + 1) * (degree + 1)].w;
}

// `first` is the probe's first entry.
fn sh_sum(first: u32, degree: u32, d: vec3f, lambert: bool) -> vec3f {
    let factors = select(vec3(1.0), 3.14159265 * vec3(1.0, 2.0 / 3.0, 0.25), lambert);
    var sum = factors[0] * 0.28209479 * sh_coefficients[first];
    if degree >= 1 {
        sum += factors[1] * 0.48860251 * (d.z * sh_coefficients[first + 2]
            - d.y * sh_coefficients[first + 1] - d.x * sh_coefficients[first + 3]);
    }
    if degree >= 2 {
        sum += factors[2] * (1.09254843 * d.x * d.y * sh_coefficients[first + 4]
            - 1.09254843 * d.y * d.z * sh_coefficients[first + 5]
            + 0.31539157 * (3.0 * d.z * d.z - 1.0) * sh_coefficients[first + 6]
            - 1.09254843 * d.x * d.z * sh_coefficients[first + 7]
            + 0.54627422 * (d.x * d.x - d.y * d.y) * sh_coefficients[first + 8]);
    }

    // For each m: (x+iy)^m, Q(m,m), and the Lambert factor of the first even band from m on.
    var power = vec2(1.0, 0.0);
    var diagonal = 0.28209479;
    var first_lobe = 3.14159265;
    for (var m = 0u; m <= degree && degree > 2; m++) {
        var q = diagonal * select(1.41421356, 1.0, m == 0);
        var below = 0.0;
        var lobe = first_lobe;
        for (var l = m; l <= degree; l++) {
            if l > 2 && !(lambert && l % 2 == 1) {
                let middle = first + l * (l + 1);
                sum += select(1.0, lobe, lambert) * (q * power.x * sh_coefficients[middle + m]
                    + q * power.y * sh_coefficients[middle - m]);
            }
            let a = sqrt(f32(4 * (l + 1) * (l + 1) - 1) / f32((l + 1) * (l + 1) - m * m));
            let above = a * (d.z * q - below);
            below = q / a;
            q = above;
            lobe = sh_next_lobe(lobe, l);
        }
        power = vec2(power.x * d.x - power.y * d.y, power.x * d.y + power.y * d.x);
        diagonal *= -sqrt(f32(2 * m + 3) / f32(2 * m + 2));
        first_lobe = sh_next_lobe(first_lobe, m);
    }
    return sum.rgb;
}

// A(l+2) = -A(l) (l-1)/(l+4), for even l.
fn sh_next_lobe(lobe: f32, l: u32) -> f32 {
    return select(lobe, lobe * (1.0 - f32(l)) / f32(l + 4), l % 2 == 0);
}
