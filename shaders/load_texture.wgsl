// Texels from a texture's layers.

@group(1) @binding(0) var texels: texture_2d_array<f32>;

fn open_window(layer: u32) -> Window {
    return Window(layer, vec2u(), textureDimensions(texels), vec2u());
}

// A non-finite texel is counted and taken as black. Fast maths can remove x != x, so test the bits.
fn load(layer: u32, at: vec2u) -> vec4f {
    let texel = textureLoad(texels, at, layer, 0);
    let colour = select(texel.rgb, texel.rrr, GREY == 1);
    let exponents = bitcast<vec3u>(colour) & vec3(0x7f800000u);
    let finite = max(exponents.r, max(exponents.g, exponents.b)) != 0x7f800000u;
    return select(vec4(0.0, 0.0, 0.0, 1.0), vec4(colour, 0.0), finite);
}
