// Scales a probe's bands above 0 so that its irradiance is nowhere negative, as `src/sh/dering.rs`
// does.
//
// Needs: probes.wgsl. Provides: dering.

// `minima` are those of the irradiance.
fn dering(first: u32, minima: vec3f) {
    let say_from_to = settings.numbers[0].xy;
    let margin = settings.numbers[0].z;
    let constant = sh_coefficients[first];
    let means = constant.rgb * 0.88622693;
    let brightest = max(max(means.r, means.g), max(means.b, 1e-30));
    let lit = max(means, vec3f());
    let dip = (means - minima) * (1.0 + margin);
    let own = select(vec3(1.0), lit / max(dip, vec3(1e-30)), dip > lit);
    let say = saturate((means / brightest - say_from_to.x) / (say_from_to.y - say_from_to.x));
    let heard = own + (1.0 - say) * (1.0 - own);
    let factors = min(own, vec3(min(heard.r, min(heard.g, heard.b))));

    sh_coefficients[first] = vec4(max(constant.rgb, vec3f()), constant.w);
    for (var i = first + 1; i < first + entries(); i++) {
        sh_coefficients[i] *= vec4(factors, 1.0);
    }
}
