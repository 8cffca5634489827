
// Irradiance from a volume that `TextureProjector::store` wrote. These need no buffer to be bound.
//
// Provides: sh_l1_irradiance, sh_geomerics_irradiance, sh_zh3_irradiance, sh_l2_irradiance and
// sh_ambient_cube_irradiance.
//
// `position` runs from 0 to 1 over the grid, with each probe in the middle of its cell. A sampler
// with linear filters blends the probes around it. The normal has length 1.

// The plain sum of bands 0 and 1. Rounding to half floats can take even a deringed sum below zero.
fn sh_l1_irradiance(volume: texture_3d<f32>, blend: sampler, position: vec3f, normal: vec3f) -> vec3f {
    return max(vec4(1.0, normal) * sh_linear_terms(volume, blend, position, 3.0), vec3f());
}

// The same volume by Hazel's curve, which is never negative.
fn sh_geomerics_irradiance(volume: texture_3d<f32>, blend: sampler, position: vec3f, normal: vec3f) -> vec3f {
    let terms = sh_linear_terms(volume, blend, position, 3.0);
    return vec3(sh_geomerics(terms[0], normal), sh_geomerics(terms[1], normal), sh_geomerics(terms[2], normal));
}

// The same volume with the round part of band 2 guessed from band 1: Roughton et al.'s ZH3.
fn sh_zh3_irradiance(volume: texture_3d<f32>, blend: sampler, position: vec3f, normal: vec3f) -> vec3f {
    let terms = sh_linear_terms(volume, blend, position, 3.0);
    let towards = (terms * vec3(0.2126, 0.7152, 0.0722)).yzw;
    let axis = select(vec3(0.0, 0.0, 1.0), towards / max(length(towards), 1e-18), length(towards) > 1e-18);
    let mean = max(vec4(1.0, 0.0, 0.0, 0.0) * terms, vec3f());
    let ratio = min(0.8660254 * abs(vec4(0.0, axis) * terms) / max(mean, vec3(1e-18)), vec3(1e9));
    let zonal = 0.2795085 * mean * ratio * (0.08 + 0.6 * ratio);
    return max(vec4(1.0, normal) * terms + zonal * (3.0 * dot(normal, axis) * dot(normal, axis) - 1.0), vec3f());
}

fn sh_l2_irradiance(volume: texture_3d<f32>, blend: sampler, position: vec3f, normal: vec3f) -> vec3f {
    let n = normal;
    let basis = vec4(0.85808553 * n.x * n.y, -0.85808553 * n.y * n.z, 0.24770796 * (3.0 * n.z * n.z - 1.0), -0.85808553 * n.x * n.z);
    let last = sh_sample(volume, blend, position, vec3(0.0, 0.0, 6.0), vec3(1.0, 1.0, 7.0)).rgb;
    let sum = vec4(1.0, n) * sh_linear_terms(volume, blend, position, 7.0)
        + basis * sh_four(volume, blend, position, 3.0, 7.0) + 0.42904277 * (n.x * n.x - n.y * n.y) * last;
    return max(sum, vec3f());
}

fn sh_ambient_cube_irradiance(volume: texture_3d<f32>, blend: sampler, position: vec3f, normal: vec3f) -> vec3f {
    let grids = vec3(1.0, 2.0, 3.0);
    let sides = vec3f(normal < vec3f());
    let x = sh_sample(volume, blend, position, vec3(0.0, sides.x, 0.0), grids).rgb;
    let y = sh_sample(volume, blend, position, vec3(0.0, sides.y, 1.0), grids).rgb;
    let z = sh_sample(volume, blend, position, vec3(0.0, sides.z, 2.0), grids).rgb;
    return 3.14159265 * (mat3x3(x, y, z) * (normal * normal));
}

// From one of the texture's `grids`, and never from its neighbours.
fn sh_sample(volume: texture_3d<f32>, blend: sampler, position: vec3f, grid: vec3f, grids: vec3f) -> vec4f {
    let margin = 0.5 * grids / vec3f(textureDimensions(volume));
    return textureSampleLevel(volume, blend, (grid + clamp(position, margin, 1.0 - margin)) / grids, 0.0);
}

// Four coefficients, with a column for each channel.
fn sh_four(volume: texture_3d<f32>, blend: sampler, position: vec3f, first: f32, depth: f32) -> mat3x4f {
    let grids = vec3(1.0, 1.0, depth);
    return mat3x4(
        sh_sample(volume, blend, position, vec3(0.0, 0.0, first), grids),
        sh_sample(volume, blend, position, vec3(0.0, 0.0, first + 1.0), grids),
        sh_sample(volume, blend, position, vec3(0.0, 0.0, first + 2.0), grids));
}

// For each channel, what 1, x, y and z multiply in the irradiance.
fn sh_linear_terms(volume: texture_3d<f32>, blend: sampler, position: vec3f, depth: f32) -> mat3x4f {
    let channels = sh_four(volume, blend, position, 0.0, depth);
    let factors = vec4(0.88622693, -1.02332671, -1.02332671, 1.02332671);
    return mat3x4(channels[0].xwyz * factors, channels[1].xwyz * factors, channels[2].xwyz * factors);
}

fn sh_geomerics(terms: vec4f, normal: vec3f) -> f32 {
    let mean = max(terms.x, 0.0);
    let size = max(length(terms.yzw), 1e-18);
    let ratio = min(size / max(2.0 * mean, 1e-18), 1.0);
    let facing = max(0.5 + 0.5 * dot(normal, terms.yzw) / size, 1e-9);
    let power = 1.0 + 2.0 * ratio;
    return mean * mix((power + 1.0) * pow(facing, power), 1.0, (1.0 - ratio) / (1.0 + ratio));
}
